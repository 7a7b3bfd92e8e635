"""Synthetic tables whose column names say nothing."""

import numpy as np
import pandas as pd
import pytest

from pipelines.inputs.kind import PlainColumns
from pipelines.roles.data import prepare
from pipelines.roles.proposal import propose_roles
from pipelines.roles.record import RoleOptions
from pipelines.roles.words import likely_positive
from pipelines.tables.reader import read_table

MEASURES = list("abcde")


def people(random, count, visits=1, spread=0.0):
    """`visits` rows for each person, which differ by `spread` standard deviations."""
    values = random.normal(size=(count, len(MEASURES)))
    limps = values[:, 0] + values[:, 1] + random.normal(0, 0.8, count) > 0.4
    frame = pd.DataFrame(values, columns=MEASURES).assign(gait=np.where(limps, "limp", "even"))
    frame = frame.loc[frame.index.repeat(visits)]
    frame[MEASURES] = (50 + 10 * random.normal(frame[MEASURES], spread)).round(2)
    return frame.reset_index(names="who")


def propose(frame, **said):
    return propose_roles(read_table(frame), RoleOptions(**{"label": ["gait"]} | said), PlainColumns())


def disguised(frame, random):
    """The table with its columns renamed and shuffled, and the new names by the old."""
    names = {name: "".join(random.choice(list("qxzжшλξ"), 8)) for name in frame}
    return frame[random.permutation(frame.columns)].rename(columns=names), names


def vote(random, labels, wrong=0.15):
    return labels.mask(random.random(len(labels)) < wrong, labels.map({"limp": "even", "even": "limp"}))


@pytest.mark.parametrize("seed", range(12))
def test_roles_are_found_under_any_names_in_any_order(seed):
    random = np.random.default_rng(seed)
    count = random.integers(40, 120)
    frame = people(random, count, random.integers(2, 5, count), spread=0.4)
    frame["who"] = [frame["who"] + 1, frame["who"].map("K-{:03}".format)][seed % 2]
    rows = len(frame)
    frame = frame.sort_values("gait", kind="stable") if seed % 3 else frame.sample(frac=1, random_state=seed)
    frame = frame.assign(
        number=np.sort(random.choice(rows + rows // 3, rows, replace=False)) + 1,
        second=vote(random, frame["gait"]),
        part=random.choice(["train", "test"], rows, p=[0.8, 0.2]),
        unit="cm",
        copy=frame["gait"].map({"limp": 7, "even": 3}),
        age=random.integers(18, 90, count)[pd.factorize(frame["who"])[0]],
        dose=random.choice([0, 5, 10, 20], rows),
    )
    table, names = disguised(frame, random)
    proposal = propose(table, label=[names["gait"]])
    roles = proposal.roles
    assert not proposal.doubts
    assert (roles.id, roles.group, roles.split) == ((names["number"],), names["who"], names["part"])
    assert roles.opinions == (names["second"],)
    assert set(roles.features) == {names[name] for name in (*MEASURES, "age", "dose")}


@pytest.mark.parametrize("seed", range(6))
def test_near_copies_are_found_where_no_column_names_them(seed):
    random = np.random.default_rng(seed)
    frame = people(random, 90, 2 + seed % 3, spread=0.02 * (seed % 2)).sample(frac=1, random_state=seed)
    frame["visit"] = frame.groupby("who").cumcount()
    table, names = disguised(frame.drop(columns="who"), random)
    roles = propose(table, label=[names["gait"]]).roles
    groups = prepare(read_table(table), roles).groups
    assert (pd.factorize(groups)[0] == pd.factorize(frame["who"])[0]).all()
    assert prepare(read_table(table), roles.for_method("paper")).groups is None
    assert not propose(table, label=[names["gait"]], group=False).roles.near_copies


@pytest.mark.parametrize("rows", [40, 300])
@pytest.mark.parametrize("order", ["gait", "age", "dose", "grams", "year", "a"])
def test_measurements_stay_features_however_the_table_is_sorted(rows, order):
    random = np.random.default_rng(rows)
    frame = people(random, rows).drop(columns="who").round()
    frame = frame.assign(
        age=random.integers(18, 90, rows),
        dose=random.choice([0, 5, 10, 20, 40], rows),
        grams=random.normal(3400, 500, rows).round(),
        year=random.integers(1995, 2024, rows),
        steps=random.integers(1000, 9999, rows),
    )
    roles = propose(frame.sort_values(order)).roles
    assert roles.features == tuple(frame.columns.drop("gait"))
    assert not roles.group and not roles.near_copies


def test_an_id_with_a_slip_is_left_out_and_its_rows_are_named():
    frame = people(np.random.default_rng(0), 30).sort_values("gait").assign(who=[*range(1, 30), 7])
    proposal = propose(frame)
    assert proposal.roles.features == tuple(MEASURES) and not proposal.roles.id
    assert "'7' is on row 7 and again on row 30" in proposal.reasons["who"]


def test_a_numbering_that_starts_again_with_each_class_is_left_out():
    frame = people(np.random.default_rng(0), 80).sort_values("gait")
    assert propose(frame.assign(who=frame.groupby("gait").cumcount() + 1)).roles.features == tuple(MEASURES)


def test_a_few_athletes_with_many_trials_raise_a_question():
    frame = people(np.random.default_rng(0), 8, 10, spread=0.5)
    (doubt,) = propose(frame).doubts
    assert (doubt.columns, doubt.role) == (("who",), "group")
    assert propose(frame.rename(columns={"who": "athlete"})).roles.group == "athlete"


def test_a_yes_or_no_column_that_agrees_closely_may_be_a_symptom():
    random = np.random.default_rng(0)
    frame = people(random, 300).drop(columns="who")
    frame = frame.assign(close=vote(random, frame["gait"], 0.1), loose=vote(random, frame["gait"], 0.3))
    frame = frame.replace({"limp": "yes", "even": "no"})
    assert [doubt.columns for doubt in propose(frame).doubts] == [("close",)]
    answered = propose(frame, keep=["close"])
    assert not answered.doubts and {"close", "loose"} < set(answered.roles.features)


def test_a_label_with_one_class_is_not_passed_over():
    frame = people(np.random.default_rng(0), 40).assign(sex=["f", "m"] * 20).drop(columns="gait")
    assert propose(frame.assign(outcome="ill"), label=[]).roles.labels == ("outcome",)


@pytest.mark.parametrize(
    ("finding", "other"),
    [("Abnormal", "Normal"), ("ja", "nein"), ("1", "0"), ("+ve", "-ve"), ("auffällig", "unauffällig")],
)
def test_the_finding_is_positive_even_if_it_is_commoner(finding, other):
    assert likely_positive([finding, other], [9, 1]) == likely_positive([other, finding], [1, 9]) == finding


def test_otherwise_the_rarer_class_is_positive():
    assert [likely_positive(["kuu", "päivä"], counts) for counts in ([1, 9], [9, 1])] == ["kuu", "päivä"]


def test_an_opinion_among_the_measurements_is_not_proposed_as_the_label():
    random = np.random.default_rng(0)
    frame = people(random, 60)
    assert propose(frame.assign(who=vote(random, frame["gait"])), label=[]).roles.labels == ("gait",)
