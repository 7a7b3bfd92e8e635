import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.search import Search
from pipelines.labelled import LabelColumn, LabelledData

random = np.random.default_rng(0)
CHOLESTEROL = random.normal(220, 35, 300).round()
PULSE = random.normal(70, 8, 300).round()


def cohort_of(codes=None, **columns):
    table = pd.DataFrame(columns, dtype=float)
    codes = np.arange(len(table)) % 2 if codes is None else codes.astype(int)
    label = LabelColumn("sick", ("no", "yes"), codes, 1)
    return Cohort.of(LabelledData(table, (label,)), label)


def risk(points):
    sick = expit((points[:, 0] - 220) / 25 + (points[:, 1] - 70) / 20)
    return np.column_stack([1 - sick, sick])


@pytest.mark.parametrize(
    ("values", "placeholders"),
    [
        ([*CHOLESTEROL, 0], [0]),
        ([*CHOLESTEROL, *[0] * 400], [0]),
        ([*-CHOLESTEROL, 0, 0], [0]),
        ([*PULSE, -9, 0, 998, 999], [-9, 0, 998, 999]),
        ([*random.integers(1, 6, 300), 9, 9], [9]),
        ([*random.poisson(3, 300), -1], [-1]),
        (random.poisson(3, 300), []),
        (random.integers(-1, 2, 300), []),
        (random.integers(0, 2, 300), []),
        (5 * random.integers(0, 9, 300), []),
        ([*random.integers(20, 90, 300), 99], []),
        (random.geometric(0.15, 300) / random.uniform(50, 60, 300) * (random.random(300) < 0.6), []),
        (random.poisson(3, 300) / random.uniform(57, 63, 300), []),
        ([*CHOLESTEROL[:30], *[0] * 270], []),
        ([np.nan] * 4, []),
        ([0] * 4, []),
    ],
)
def test_only_codes_that_stand_apart_are_placeholders(values, placeholders):
    assert cohort_of(x=values).plausible.placeholders.get(0, []) == placeholders


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    code=st.sampled_from([0, -9, -999, 999]),
    count=st.integers(1, 120),
    probability=st.sampled_from([None, 0.8, 0.99]),
    diversity=st.floats(0, 10),
)
def test_placeholders_are_neither_changed_nor_asked_for(code, count, probability, diversity):
    values = np.where(np.arange(300) < count, code, CHOLESTEROL)
    cohort = cohort_of(CHOLESTEROL > 220, cholesterol=values, pulse=PULSE)
    search = Search(cohort, Goal("no", probability, diversity=diversity))
    real, placeholder = search.run(risk, np.array([[260.0, 75], [code, 75]]))
    assert len(real.points) or probability == 0.99
    assert ((CHOLESTEROL.min() <= real.points[:, 0]) & (real.points[:, 0] <= 260)).all()
    assert (placeholder.points[:, 0] == code).all()


@pytest.mark.parametrize("seed", range(5))
def test_zeros_are_real_where_their_rows_resemble_those_with_the_lowest_values(seed):
    draw = np.random.default_rng(seed)
    effort = draw.normal(size=600)
    load = np.exp(0.6 * (effort + draw.normal(0, 0.5, 600))).clip(0.35) * 100
    pulse, untested = (70 + 8 * effort + draw.normal(0, 6, 600)).round(), draw.random(600) < 0.3
    assert not cohort_of(load=np.where(effort < -0.7, 0, load), pulse=pulse).plausible.placeholders
    left_out = cohort_of(load=load * ~untested, twin=load * ~untested * 1.1, pulse=pulse)
    assert left_out.plausible.placeholders == {0: [0], 1: [0]}


def test_a_range_that_includes_a_placeholder_makes_it_real():
    plausible = cohort_of(dose=[*CHOLESTEROL, 0, 999]).plausible
    assert plausible.within(Goal("no", ranges={"dose": (None, 250)})).placeholders == {0: [0, 999]}
    freed = plausible.within(Goal("no", ranges={"dose": (0, None)}))
    assert freed.placeholders == {0: [999]} and freed.low[0] == 0


def test_typing_errors_do_not_widen_the_range_but_a_rare_class_does():
    typed = np.where(np.arange(300) < 12, 10 * PULSE, PULSE)
    assert cohort_of(pulse=typed).plausible.high[0] <= PULSE.max()
    assert cohort_of(np.arange(300) < 12, pulse=typed).plausible.high[0] == typed.max()


def test_a_range_beyond_the_usual_values_is_open_to_the_end_of_the_table():
    plausible = cohort_of(pulse=[*PULSE, 180, 999]).plausible.within(
        Goal("no", ranges={"pulse": (150, None)})
    )
    assert (plausible.low[0], plausible.high[0]) == (150, 180)


@pytest.mark.parametrize("diversity", [1, 10])
def test_diversity_does_not_buy_combinations_that_nobody_has(diversity):
    left = np.random.default_rng(1).normal(50, 10, 400).round(1)
    right = (left + np.random.default_rng(2).normal(0, 3, 400)).round(1)

    def model(points):
        sick = expit((points.sum(axis=1) - 100) / 5)
        return np.column_stack([1 - sick, sick])

    search = Search(cohort_of(left + right > 100, left=left, right=right), Goal("no", diversity=diversity))
    for found in search.run(model, np.array([[52.0, 52], [54, 53], [60, 61]])):
        assert len(found.points) == 10
        assert np.abs(np.diff(found.points)).max() <= np.abs(left - right).max() + 2
