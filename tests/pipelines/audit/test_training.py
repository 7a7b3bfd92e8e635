from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import stock_recipes
from labelaudit.library.tables import load
from pipelines.audit.flags import join_folds
from pipelines.audit.folds import assign_folds
from pipelines.audit.judgement import flag_labels
from pipelines.audit.runner import cross_validate
from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import fit_predictor, train_fold
from pipelines.models import companions


def table(rows=120):
    random = np.random.default_rng(0)
    size, age = random.normal(size=rows).round(2), random.integers(20, 30, rows)
    site, sex = random.choice(["x", "y", "z"], rows), random.choice(["f", "m"], rows)
    sick = size + (site == "x") + random.normal(0, 0.6, rows) > 0.8
    frame = pd.DataFrame({"site": site, "size": size, "sex": sex, "age": age, "label": sick.astype(int)})
    frame.loc[::13, "size"] = np.nan
    return frame


def prepared(frame, settings):
    data, _ = load(frame, label="label")
    return data, data.labels[0], assign_folds(data, data.labels[0], settings)


@pytest.mark.parametrize("columns", [["site", "size", "sex", "age"], ["size", "age"], ["site", "sex"]])
def test_paper_gives_the_answers_of_the_stock_libraries(columns):
    frame, settings = table()[[*columns, "label"]], AuditSettings("paper")
    data, label, folds = prepared(frame, settings)
    flags = flag_labels(data, label, folds, cross_validate(data, settings)[0][1]["plain"], settings)
    stock = stock_recipes.flag(frame, "paper")
    np.testing.assert_allclose(flags.suspicion, stock["suspicion"], atol=1e-4)
    assert flags.flagged.sum() == stock["flagged"].sum()
    if "size" in columns:  # otherwise many rows tie, and cleanlab picks among them by the last digit
        np.testing.assert_array_equal(flags.flagged, stock["flagged"])


def test_paper_confident_learning_is_cleanlabs():
    frame, settings = table(), AuditSettings("paper")
    data, label, folds = prepared(frame, settings)
    model, matrix, codes = stock_recipes.recipe(frame, "paper")
    learner = stock_recipes.CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1})
    stock = learner.fit(matrix[folds != 0], codes[folds != 0]).predict_proba(matrix[folds == 0])
    ours = train_fold(data, label, folds, 0, settings, "confident")["probabilities"]
    np.testing.assert_allclose(ours, stock, atol=1e-4)


@pytest.mark.parametrize(("training", "large_table"), [("plain", 3500), ("plain", 0), ("confident", 3500)])
def test_no_model_sees_a_held_out_label_or_row(training, large_table, monkeypatch):
    monkeypatch.setattr(companions, "LARGE_TABLE", large_table)
    settings = AuditSettings()
    data, label, folds = prepared(table(), settings)
    flipped = replace(label, codes=np.where(folds == 0, 1 - label.codes, label.codes))
    features = data.features.copy()
    features.loc[np.flatnonzero(folds == 0)[0], "size"] = 1000
    before = train_fold(data, label, folds, 0, settings, training)
    after = train_fold(replace(data, features=features), flipped, folds, 0, settings, training)
    assert ("boosting" in before) == (large_table == 0)
    for key, probabilities in before.items():
        np.testing.assert_array_equal(probabilities[1:], after[key][1:])


def test_threads_a_worker_and_a_predictor_agree_to_the_last_digit():
    settings = AuditSettings(seed=3)
    data, label, folds = prepared(table(), settings)
    side_by_side = cross_validate(data, settings)[0][1]["plain"]
    for key, probabilities in train_fold(data, label, folds, 2, settings).items():
        np.testing.assert_array_equal(join_folds(folds, side_by_side, key)[folds == 2], probabilities)
    predictor = fit_predictor(data.features[folds != 2], label.codes[folds != 2], 2, settings)
    predicted = predictor.predict_proba(data.features[folds == 2])
    np.testing.assert_array_equal(predicted, side_by_side[2]["probabilities"])
