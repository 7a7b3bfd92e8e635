import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from pipelines.errors import InputError
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.search import Search
from pipelines.explain.counterfactuals.space import FeatureSpace, changed
from pipelines.explain.counterfactuals.wording import describe_changes, outcome, sentence, shortage
from pipelines.labelled import LabelColumn, LabelledData

random = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "age": random.integers(20, 80, 300).astype(float),
        "weight": random.normal(75, 12, 300).round(1),
        "dose": 5.0 * random.integers(0, 9, 300),
        "smoker": pd.Categorical(random.choice(["ex", "no", "yes"], 300)),
        "noise": random.normal(size=300),
    }
)
TABLE.loc[::7, "weight"] = np.nan


def linear(points):
    age, weight, dose, smoker, _ = np.nan_to_num(points, nan=75).T
    risk = (age - 50) / 20 + (weight - 75) / 8 - (dose - 20) / 15 + 1.5 * (smoker == 2) - 0.5
    return softmax(np.column_stack([0 * risk, risk]), axis=1)


def prepare(table, model, classes=("no", "yes")):
    points = FeatureSpace.of(table).columns.to_matrix(table)
    label = LabelColumn("sick", classes, model(points).argmax(axis=1), 1 if len(classes) == 2 else None)
    return Cohort.of(LabelledData(table, (label,)), label), points[label.codes != 0]


COHORT, SICK = prepare(TABLE, linear)


def find(subjects=SICK[:20], model=linear, cohort=COHORT, **goal):
    return list(Search(cohort, Goal("no", **goal)).run(model, subjects))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    fixed=st.lists(st.sampled_from(list(TABLE)), max_size=3),
    directions=st.dictionaries(st.sampled_from(["age", "weight", "dose"]), st.sampled_from(["up", "down"])),
    lightest=st.floats(30, 90),
    probability=st.none() | st.floats(0.05, 0.95),
    count=st.integers(1, 15),
)
def test_every_counterfactual_is_valid_distinct_and_within_the_limits(
    fixed, directions, lightest, probability, count
):
    goal = {"fixed": fixed, "directions": directions, "ranges": {"weight": (lightest, None)}}
    for found in find(SICK[:8], probability=probability, count=count, **goal):
        points = pd.DataFrame(found.points, columns=TABLE.columns)
        moved = pd.DataFrame(changed(found.subject, found.points), columns=TABLE.columns)
        assert np.array_equal(found.probabilities, linear(found.points))
        assert (found.probabilities[:, 0] >= max(probability or 0, 0.5)).all()
        assert len(points) <= count and not points.duplicated().any()
        assert not moved[fixed].any(axis=None)
        assert (np.isnan(found.points) == np.isnan(found.subject)).all()
        for name, direction in directions.items():
            steps = (points - found.subject)[name].dropna()
            assert (steps >= 0).all() if direction == "up" else (steps <= 0).all()
        assert points["weight"][moved["weight"]].between(lightest, TABLE["weight"].max()).all()
        assert points["weight"].round(1).equals(points["weight"])
        assert (points["age"] % 1 == 0).all() and (points["dose"] % 5 == 0).all()
        assert points["smoker"].isin([0, 1, 2]).all()


def test_ten_are_found_that_change_few_features_and_none_that_the_model_ignores():
    results = find(fixed=["age"])
    changes = np.concatenate(
        [changed(found.subject, found.points) for found in results if not np.isnan(found.subject[1])]
    )
    assert all(len(found.points) == 10 for found in results if not np.isnan(found.subject[1]))
    assert changes.sum(axis=1).mean() < 2
    assert changes[:, 4].mean() < 0.05


def test_the_first_is_close_to_the_smallest_possible_change():
    (found,) = find(np.array([[50, 95, 20, 1, 0]], float), fixed=["age", "dose", "smoker"])
    assert 76 <= found.points[0, 1] < 79  # the prediction turns at 79


def test_the_weights_do_what_they_say():
    def mean_distances(**weights):
        results, distance = find(fixed=["age"], **weights), COHORT.space.distance
        away = [distance(found.subject, found.points).mean() for found in results]
        return np.mean(away), np.mean(
            [distance(found.points[:, None], found.points).mean() for found in results]
        )

    away, apart = mean_distances()
    assert mean_distances(proximity=5)[0] < 0.95 * away
    assert mean_distances(diversity=5)[1] > 1.05 * apart > 1.1 * mean_distances(diversity=0)[1]


def test_a_subjects_result_does_not_depend_on_the_batch():
    for together in find(SICK[:12]):
        (alone,) = find(together.subject[None])
        assert np.array_equal(together.points, alone.points, equal_nan=True)


def test_where_fewer_than_ten_exist_all_are_found_and_it_says_so():
    subject = np.array([50, 91, 20, 1, 0.0])
    (found,) = find(subject[None], fixed=["age", "weight", "noise"])
    everything = np.array([[50, 91, dose, smoker, 0] for dose in range(0, 45, 5) for smoker in range(3)])
    assert len(found.points) == (linear(everything)[:, 0] > 0.501).sum() == 0
    assert shortage(found, 10).startswith("No counterfactual exists")
    (found,) = find(subject[None] - [0, 6, 0, 0, 0], fixed=["age", "weight", "noise"])
    assert len(found.points) == (linear(everything - [0, 6, 0, 0, 0])[:, 0] > 0.501).sum() == 4
    assert shortage(found, 10).startswith("Only 4 counterfactuals exist")


def test_a_hopeless_search_ends_after_a_bounded_number_of_predictions():
    asked = []

    def stubborn(points):
        asked.append(len(points))
        return np.tile([0.1, 0.9], (len(points), 1))

    (found,) = find(SICK[1:2], stubborn)
    assert shortage(found, 10) == "No counterfactual was found within these limits."
    assert sum(asked) < 1000


def test_changes_that_only_work_together_are_found_among_many_features_and_classes():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 40)).round(2)).add_prefix("x")

    def model(points):
        return softmax(np.column_stack([points[:, :12].sum(axis=1), points[:, 12:14]]), axis=1)

    cohort, subjects = prepare(table, model, ("no", "mild", "severe"))
    for found in find(subjects[:10], model, cohort, probability=0.99):
        assert len(found.points) == 10 and (found.probabilities[:, 0] >= 0.99).all()


def test_a_subject_on_a_plateau_of_the_model_still_gets_counterfactuals():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 3)).round(1)).add_prefix("x")

    def model(points):
        inside = (np.abs(points) < 1).all(axis=1)
        return np.column_stack([0.1 + 0.8 * inside, 0.9 - 0.8 * inside])

    (found,) = find(np.full((1, 3), 2.5), model, prepare(table, model)[0])
    assert len(found.points) == 10


@pytest.mark.parametrize(
    ("values", "step"),
    [
        ([1, 2, 7], 1),
        ([0.1, 0.3, 0.4], 0.1),
        ([1.25, 1.5, 3], 0.25),
        ([-1, 1], 2),
        ([2e-7, 5e-7, 6e-7], 1e-7),
        ([3], 1),
    ],
)
def test_a_columns_precision_is_read_from_its_values(values, step):
    space = FeatureSpace.of(pd.DataFrame({"x": values}, dtype=float))
    assert space.step[0] == pytest.approx(step)
    assert space.from_steps(np.rint(space.to_steps(np.array(values)))).tolist() == values


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"fixed": ["height"]}, "not a feature"),
        ({"fixed": list(TABLE)}, "Every feature is fixed"),
        ({"probability": 80}, "between 0 and 1"),
        ({"diversity": float("nan")}, "Diversity weight"),
        ({"directions": {"smoker": "up"}}, "holds categories"),
        ({"ranges": {"dose": (6, 9)}}, "holds no value"),
        ({"ranges": {"weight": (90, 60)}}, "holds no value"),
        ({"ranges": {"weight": (0, float("inf"))}}, "finite"),
    ],
)
def test_an_impossible_goal_is_refused(goal, message):
    with pytest.raises(InputError, match=message):
        find(**goal)


def test_a_counterfactual_in_words():
    subject, point = np.array([[50, 80.3, 20, 2, 0], [50, 78.2, 20, 0, 0]])
    changes = describe_changes(COHORT.space, subject, point, {"weight": "body weight"})
    assert sentence(changes, outcome(COHORT.label, 0)[1], 0.8, 0.19) == (
        "With body weight 2.1 lower and smoker ex instead of yes, "
        "the probability of sick falls from 80% to 19%."
    )
