import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import fit_predictor
from pipelines.errors import InputError
from pipelines.models.predictor import Predictor


def table(rows=150, seed=0):
    random = np.random.default_rng(seed)
    size, colour = random.normal(size=rows), random.choice(["blue", "green", "red"], rows)
    features = pd.DataFrame({"colour": pd.Categorical(colour), "size": size})
    features.loc[::17, "size"] = np.nan
    return features, (size + (colour == "red") + random.normal(0, 0.3, rows) > 1).astype(int)


@pytest.mark.parametrize("method", ["tuned", "paper"])
@pytest.mark.parametrize("classifier", ["gp", "logistic"])
def test_a_saved_model_predicts_the_same(method, classifier):
    features, codes = table()
    predictor = fit_predictor(features, codes, 2, AuditSettings(method, classifier=classifier))
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **predictor.to_arrays())
    loaded = Predictor.from_arrays(np.load(io.BytesIO(file.getvalue())))
    np.testing.assert_array_equal(loaded.predict_proba(features), predictor.predict_proba(features))
    assert (loaded.predict_proba(features).argmax(axis=1) == codes).mean() > 0.8


def test_predicting_does_not_import_scikit_learn():
    code = "import sys, pipelines.models.predictor; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_columns_are_matched_by_name_and_categories_by_text():
    features, codes = table()
    predictor = fit_predictor(features, codes, 2, AuditSettings())
    shuffled = features.assign(colour=features["colour"].cat.set_categories(["red", "pink", "green", "blue"]))
    expected = predictor.predict_proba(features)
    np.testing.assert_array_equal(predictor.predict_proba(shuffled[["size", "colour"]]), expected)
    assert np.isfinite(predictor.predict_proba(features.assign(colour="pink", size=1e30))).all()


def test_a_class_absent_from_training_gets_no_probability():
    features, codes = table()
    probabilities = fit_predictor(features, 2 * codes, 3, AuditSettings()).predict_proba(features)
    assert (probabilities[:, 1] == 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_an_absurd_value_does_not_flatten_its_column():
    features, codes = table()
    clean = fit_predictor(features, codes, 2, AuditSettings()).predict_proba(features)
    spoilt = features.copy()
    spoilt.loc[features["size"].idxmax(), "size"] = 1e200
    assert (
        np.abs(fit_predictor(spoilt, codes, 2, AuditSettings()).predict_proba(features) - clean).mean() < 0.03
    )


def test_tuned_undoes_the_shift_that_resampling_causes():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(800, 2)), columns=["a", "b"])
    codes = (features["a"] + random.normal(size=800) > 1.8).to_numpy(int)
    tuned, paper = (
        fit_predictor(features, codes, 2, AuditSettings(method)).predict_proba(features)[:, 1].mean()
        for method in ("tuned", "paper")
    )
    assert tuned == pytest.approx(codes.mean(), abs=0.015)
    assert paper > 2 * codes.mean()


def test_the_users_own_classifier_cannot_be_saved():
    with pytest.raises(InputError, match="can be saved"):
        fit_predictor(*table(), 2, AuditSettings(classifier=GaussianNB())).to_arrays()
