"""The fast paths give the answers of the libraries that they stand in for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shap
from lime.lime_tabular import LimeTabularExplainer
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from pipelines.explain.importance.agreement import beats_chance, correlations, global_importance, verdict
from pipelines.explain.importance.classifiers import Classifier
from pipelines.explain.importance.design import make_designs
from pipelines.explain.importance.lime_weights import Neighbourhood, lime_weights
from pipelines.explain.importance.runner import run_steps
from pipelines.explain.importance.settings import StudySettings
from pipelines.explain.importance.shap_values import shap_values
from pipelines.explain.importance.split import hold_out
from pipelines.explain.importance.steps import Removal
from pipelines.explain.importance.support_vectors import SupportVectors
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.progress import silent

ROWS, CODES = make_classification(400, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=0)


def design_of(features, codes=CODES, groups=None, **settings):
    label, settings = LabelColumn("y", ("a", "b", "c"), codes), StudySettings(**settings)
    data = LabelledData(features, (label,), groups=groups)
    return make_designs(data, label, None, hold_out(data, label, settings, None), settings)["given"]


@pytest.fixture(scope="module")
def design():
    return design_of(
        pd.DataFrame(ROWS, columns=list("vwxyz")).assign(v=pd.cut(ROWS[:, 0], 3, labels=list("pqr")))
    )


def test_a_tied_vote_goes_to_the_nearer_neighbour(design):
    line = np.arange(5.0)[:, None]
    tied = replace(design.keeping(np.array([1])), train=line, train_codes=np.array([1, 0, 2, 1, 0]))
    neighbours = Classifier("knn", tied, 0)
    assert neighbours.predict(line[[0, 4]]).tolist() == [1, 0]
    np.testing.assert_allclose(neighbours.probabilities(line[:1]), [[0.4, 0.4, 0.2]])


def test_the_svm_of_two_classes_has_scikit_learns_probabilities():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    machine = SVC(gamma=1 / (5 * ROWS[:300].var()))  # the default, but the same in every fold
    stock = CalibratedClassifierCV(machine, cv=folds, ensemble=False).fit(ROWS[:300], CODES[:300] % 2)
    found = SupportVectors(ROWS[:300], CODES[:300] % 2).predict_proba(ROWS[300:])
    np.testing.assert_allclose(found, stock.predict_proba(ROWS[300:]), atol=1e-6)


def test_the_svm_of_more_classes_has_scikit_learns_margins_and_favours_its_prediction():
    codes = CODES + 2 * ((CODES == 1) & (ROWS[:, 0] > 0))
    stock = SVC(decision_function_shape="ovo").fit(ROWS[:300], codes[:300])
    svm, new = SupportVectors(ROWS[:300], codes[:300]), ROWS[300:]
    np.testing.assert_allclose(svm.machine.pairwise_margins(new), stock.decision_function(new), atol=1e-9)
    assert np.mean(svm.predict_proba(new).argmax(axis=1) == stock.predict(new)) > 0.9


@pytest.mark.parametrize(("classes", "rare_rows"), [(1, 1), (2, 1), (2, 2)])
def test_the_svm_takes_a_class_of_one_or_two_rows(classes, rare_rows):
    codes = np.append(CODES[rare_rows:60] % classes, [classes] * rare_rows)
    probabilities = SupportVectors(ROWS[:60], codes).predict_proba(ROWS[60:70])
    assert probabilities.shape == (10, classes + 1) and (probabilities.argmax(axis=1) < classes).all()


def test_on_the_same_samples_the_weights_are_limes(design):
    classifier, drawn = Classifier("tree", design, 0), []

    def score(samples):
        drawn.append(samples)
        return classifier.probabilities(samples)

    lime = LimeTabularExplainer(design.train, categorical_features=[0], discretize_continuous=False)
    for row in (design.test[0], design.test[1] * [1, 4, 4, 4, 4]):
        expected = sorted(lime.explain_instance(row, score, labels=[0], num_features=5).local_exp[0])
        scores = classifier.probabilities(drawn[-1])[:, 0]
        slopes = Neighbourhood(design, drawn[-1][1:]).slopes(row, scores[0], scores[1:])
        np.testing.assert_allclose(slopes, [weight for _, weight in expected], atol=1e-5)


def test_our_samples_lead_to_limes_weights(design):
    classifier, row = Classifier("svm", design, 0), design.test[0]
    lime = LimeTabularExplainer(
        design.train, categorical_features=[0], discretize_continuous=False, random_state=0
    )
    found = lime.explain_instance(row, classifier.probabilities, labels=[0], num_samples=20_000)
    expected = [weight for _, weight in sorted(found.local_exp[0])]
    expected[0] *= np.mean(design.train[:, 0] != row[0])
    weights = lime_weights(classifier, design, row[None], np.array([0]), seed=3)
    np.testing.assert_allclose(weights[0], expected, atol=0.005)


def test_sampled_shap_values_are_near_the_exact_ones(design):
    classifier, rows, targets = Classifier("svm", design, 0), design.test[:3], np.array([0, 1, 2])
    few = replace(design, train=design.train[:40])
    exact = shap.KernelExplainer(classifier.probabilities, few.train).shap_values(rows, silent=True)
    values = shap_values(classifier, few, rows, targets, seed=0, effort=4)
    np.testing.assert_allclose(values, exact[np.arange(3), :, targets], atol=0.015)


def test_the_cores_change_nothing(design):
    settings = StudySettings(("forest", "knn"), removal_steps=2)
    designs = {"given": replace(design, explained=design.explained[:4])}
    one, three = (run_steps(settings.steps(["given"]), designs, settings, n, silent) for n in (1, 3))
    np.testing.assert_equal(one, three)


def test_methods_that_agree_share_their_retrainings(design):
    weights = np.ones((2, len(design.explained), 1)) * [1, 5, 4, 3, 2]
    removal = Removal(design, {"predicted": design.test_codes, "lime": weights, "shap": weights}, 5)
    assert removal.kept["lime-most"] == [(0, 2, 3, 4), (0, 3, 4), (0, 4), (0,)]
    assert removal.kept["shap-least"][-1] == (1,) and len(removal.retrainings) == 8


@pytest.mark.parametrize(("name", "tolerance"), [("tree", 1e-9), ("svm", 0.1)])
def test_shap_values_add_up_to_the_prediction(design, name, tolerance):
    classifier, rows, targets = Classifier(name, design, 0), design.test[:3], np.array([0, 1, 2])
    values = shap_values(classifier, design, rows, targets, seed=0, effort=4)
    above_average = classifier.probabilities(rows) - classifier.probabilities(design.train).mean(axis=0)
    assert values.shape == (3, 5)
    np.testing.assert_allclose(values.sum(axis=1), above_average.diagonal(), atol=tolerance)


def test_equations_1_and_2_count_each_class_alike():
    weights = np.array([[1.0, 0], [-3, 0], [2, 0], [0, -6]])
    np.testing.assert_allclose(global_importance(weights, np.array([0, 0, 0, 1])), [0.25, 0.75])


def test_verdicts():
    found = correlations(np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 40]))
    assert (found["spearman"], found["kendall"]) == pytest.approx((0.8, 2 / 3))
    assert [verdict(value, 9).split()[0] for value in (0.9, 0.8, 0.5, -0.9)] == [
        "very",
        "strong",
        "moderate",
        "weak",
    ]
    assert verdict(correlations(np.zeros(5), np.arange(5))["spearman"], 5) == "no ranking to compare"
    assert verdict(1, 2) == "too few features to judge"


def test_guessing_does_not_beat_chance():
    codes = np.repeat([0, 1], [90, 10])
    random = np.random.default_rng(0)
    assert beats_chance(codes, codes) and not beats_chance(codes, np.zeros(100, int))
    assert np.mean([beats_chance(codes, random.permutation(codes)) for _ in range(200)]) < 0.1


def test_only_an_embedding_goes_unscaled():
    def is_scaled(features, **settings):
        return np.allclose(design_of(features, **settings).train.std(axis=0), 1)

    embedding = pd.DataFrame(ROWS * [9, 5, 2, 1, 1]).add_prefix("PC")
    assert not is_scaled(embedding) and is_scaled(embedding, scale="yes")
    others = [embedding.rename(columns={"PC0": "age"}), embedding * [1000, 1, 1, 1, 1], embedding.round()]
    assert all(map(is_scaled, others))


def test_subjects_stay_on_one_side_and_rare_classes_are_explained():
    codes, groups = np.where(np.arange(400) % 20 == 0, 2, CODES % 2), np.arange(400) // 20
    design = design_of(pd.DataFrame(ROWS).add_prefix("f"), codes, groups, explained_rows=9)
    assert not set(design.train_groups) & set(groups[design.test_rows])
    assert np.bincount(design.test_codes[design.explained]).tolist() == [3, 3, 3]
