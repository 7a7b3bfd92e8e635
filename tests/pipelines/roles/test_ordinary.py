"""Synthetic and bundled tables that resemble a leak without being one, and the leaks that they resemble."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from pipelines.inputs.kind import PlainColumns
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions
from pipelines.tables.reader import read_table
from tests.pipelines.roles.test_evidence import MEASURES, people, propose, vote


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def walkers(random):
    return people(random, 300).drop(columns="who")


def asked(frame):
    return [name for doubt in propose(frame).doubts for name in doubt.columns]


def passes(frame):
    proposal = propose(frame)
    return not proposal.doubts and proposal.roles.features == tuple(frame.columns.drop("gait"))


def shown(frame):
    return propose_for_experts(read_table(frame), RoleOptions(["gait"]), PlainColumns()).roles.shown


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])
def test_bundled_tables_pass(load, classes):
    frame = load(as_frame=True).frame.rename(columns={"target": "gait"})
    assert passes(frame[frame["gait"] < classes])


@pytest.mark.parametrize("slips", [0, 1])
def test_classes_that_lie_far_apart_in_several_measurements_pass(walkers, slips):
    walkers[["d", "e"]] += 100 * (walkers[["gait"]] == "limp").to_numpy()
    walkers.loc[walkers.index[walkers["gait"] == "even"][:slips], "gait"] = "limp"
    assert passes(walkers)


def test_classes_that_were_cut_from_a_measurement_pass(walkers):
    assert passes(walkers.assign(gait=np.where(walkers["a"] > 58, "limp", "even")))


def test_one_amount_that_alone_parts_the_classes_is_asked_about_in_any_unit(walkers, random):
    bill = random.normal(2000 + 9000 * (walkers["gait"] == "limp"), 800).round(2)
    assert asked(walkers.assign(euro=bill, dollar=(1.1 * bill).round(2))) == ["euro", "dollar"]


def test_a_list_of_symptoms_is_no_panel_of_raters(walkers, random):
    symptoms = pd.DataFrame({f"s{n}": vote(random, walkers["gait"], 0.14 + 0.02 * n) for n in range(8)})
    assert passes(symptoms.assign(gait=walkers["gait"]).replace({"limp": "ja", "even": "nein"}))


def test_votes_written_as_initials_are_asked_about(walkers, random):
    assert asked(walkers.assign(z=vote(random, walkers["gait"]).str[0].str.upper())) == ["z"]


def test_a_questionnaire_loses_no_item(random):
    scale = np.array(["nie", "selten", "manchmal", "oft", "immer"])
    levels = np.digitize(random.normal(random.normal(size=(300, 1)), 0.5, (300, 9)), [-1.2, -0.4, 0.4, 1.2])
    assert passes(pd.DataFrame(scale[levels], columns=[*"abcdefgh", "gait"]))


def test_a_name_alone_makes_no_opinion_of_a_yes_or_no(walkers, random):
    walkers["heavy reader"] = random.choice(["limp", "even"], 300)
    assert passes(walkers.replace({"limp": "yes", "even": "no"}))


@pytest.mark.parametrize("as_dummies", [False, True])
def test_a_finer_coding_of_the_label_is_asked_about(walkers, random, as_dummies):
    pattern = random.integers(10, size=300)
    walkers["gait"] = np.array(list("aaaabaaccb"))[np.where(np.arange(300) < 8, 9 - pattern, pattern)]
    finer = pd.get_dummies(pattern, dtype=int).add_prefix("p") if as_dummies else pd.DataFrame({"p": pattern})
    assert asked(walkers.join(finer)) == list(finer)


@pytest.mark.parametrize("numbered", [False, True])
def test_repeated_rows_do_not_turn_measurements_into_codes(random, numbered):
    frame = people(random, 100, 4).drop(columns="who")
    frame = frame.assign(visit=np.arange(400) % 4) if numbered else frame
    assert passes(frame) and set(MEASURES) <= set(shown(frame))


def test_a_site_or_a_share_of_the_predicted_value_is_no_leak(walkers, random):
    limps = walkers["gait"] == "limp"
    site = np.where(limps & (random.random(300) < 0.3), 0, random.integers(1, 25, 300))
    walkers["site"] = [f"hospital_{number}" for number in site]
    walkers["FEV1 % predicted"] = random.normal(90 - 15 * limps, 12).round()
    assert {"site", "FEV1 % predicted"} <= set(shown(walkers))


def test_a_few_athletes_are_asked_about_if_listed_by_name_or_too_few_to_hold_out(random):
    frame = people(random, 7, 12, spread=0.5)
    frame["who"] = np.array(["Ana", "Luis", "Eva", "Juan", "Pía", "Noa", "Leo"])[frame["who"]]
    assert asked(frame) == ["who"]
    assert "athlete" in asked(frame[:48].rename(columns={"who": "athlete"}))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("finding", "other"), [("ja", "nein"), ("krank", "gesund"), ("kuu", "päivä")])
def test_the_order_of_categories_does_not_move_the_positive_class(walkers, finding, other, step):
    classes = np.where(walkers["gait"] == "limp", finding, other)
    walkers["gait"] = pd.Categorical(classes, [finding, "unused", other][::step], ordered=True)
    assert propose(walkers).roles.positive == {"gait": finding}
