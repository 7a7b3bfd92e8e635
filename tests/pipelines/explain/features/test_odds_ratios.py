from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import train_fold
from pipelines.explain.features.odds_ratios import fold_log_odds, odds_ratio_blocks
from pipelines.explain.features.variables import Variable
from pipelines.labelled import LabelColumn, LabelledData


def odds_ratios(features, label, method, folds, variables=None):
    data, settings = LabelledData(features, (label,)), AuditSettings(method, classifier="logistic")
    inspect = partial(fold_log_odds, data, label)
    outputs = [train_fold(data, label, folds, fold, settings, inspect=inspect) for fold in np.unique(folds)]
    variables = variables or [Variable(name, name) for name in features]
    return odds_ratio_blocks(outputs, features, variables, label, settings)[-1]


@pytest.mark.parametrize("positive", [0, 1])
def test_planted_effects_come_back_in_the_files_units(positive):
    random, rows = np.random.default_rng(0), 6000
    age, smokes = random.normal(50, 10, rows).round(), random.random(rows) < 0.4
    site = random.choice(["a", "b", "c"], rows, p=[0.25, 0.5, 0.25])
    codes = random.random(rows) < expit(0.05 * (age - 50) - 1.0 * smokes + 0.7 * (site == "c"))
    box = pd.Categorical(np.where(smokes, "Checked", "Unchecked"))
    features = pd.DataFrame({"age": age, "site": pd.Categorical(site), "habits___1": box})
    variables = [Variable("age", "Age", "years"), Variable("site", "Site")]
    variables.append(Variable("habits___1", "smoking", question="Habits"))
    label = LabelColumn("ill", ("no", "yes"), codes.astype(int), positive)
    listing = odds_ratios(features, label, "tuned", np.arange(rows) % 3, variables)
    assert listing.shown.iloc[:, :2].to_numpy().tolist() == [
        ["Age (years)", "57 against 43"],
        ["Site", "a against b"],
        ["Site", "c against b"],
        ["Habits: smoking", "ticked against not ticked"],
    ]
    data, sign = listing.data, 1 if positive else -1
    assert list(sign * np.log(data["odds_ratio"])) == pytest.approx([0.7, 0, 0.7, -1], abs=0.15)
    assert sign * np.log(data["odds_ratio_per_unit"][0]) == pytest.approx(0.05, abs=0.01)
    assert ((data["lowest"] < data["odds_ratio"]) & (data["odds_ratio"] < data["highest"])).all()


def test_with_straight_scaling_they_are_scikit_learns_coefficients():
    codes, folds = np.arange(180) % 3, np.arange(180) // 90  # equal classes, so nothing is oversampled
    numbers = np.random.default_rng(0).normal(codes[:, None] * [1, -20], [1, 30])
    label = LabelColumn("kind", tuple("abc"), codes)
    data = odds_ratios(pd.DataFrame(numbers, columns=["x", "y"]), label, "paper", folds).data
    train = numbers[folds == 1]
    slopes = LogisticRegression().fit((train - train.mean(0)) / train.std(0), codes[folds == 1]).coef_
    steps = np.subtract(*np.quantile(numbers, [0.75, 0.25], axis=0, method="nearest"))
    expected = ((slopes[1:] - slopes[0]) / train.std(0) * steps).T.ravel()
    assert list(data["class"]) == list("bcbc") and set(data["reference_class"]) == {"a"}
    assert list(data["coefficient_fold_1"]) == pytest.approx(expected, abs=1e-3)


def test_sparse_empty_and_constant_features_and_a_class_that_a_fold_lacks():
    dose = np.r_[np.zeros(52), 1, 2, 2, 2, 3, 4, 5, 6]
    features = pd.DataFrame({"dose": dose, "empty": np.nan, "constant": 1.0})
    codes = np.r_[2, np.arange(59) % 2]
    listing = odds_ratios(features, LabelColumn("kind", tuple("abc"), codes), "tuned", np.arange(60) // 30)
    assert list(listing.shown["Feature"]) == ["dose"] and listing.shown["Compared"][0].endswith("against 0")
    assert list(listing.data["coefficient_fold_1"].isna()) == [False, True]
