import numpy as np
import pytest
from sklearn import metrics

from pipelines.audit.metrics import LinearScorer, Scorer, one_hot
from tests.support.reviews import world


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (2, 0), (4, None)])
def test_known_labels_score_as_in_scikit_learn_even_with_ties(classes, positive):
    made = world(rows=200, classes=classes)
    codes, probabilities = made.label.codes, made.flags.probabilities.round(1)
    predicted = probabilities.argmax(axis=1)
    scored = range(classes) if positive is None else [positive]
    expected = [
        np.mean([metrics.average_precision_score(codes == code, probabilities[:, code]) for code in scored]),
        metrics.f1_score(codes, predicted, labels=list(scored), average="macro"),
        metrics.matthews_corrcoef(codes, predicted),
        metrics.accuracy_score(codes, predicted),
        metrics.recall_score(codes, predicted, labels=list(scored), average="macro"),
        np.mean([metrics.recall_score(codes != code, predicted != code) for code in scored]),
        np.mean([metrics.roc_auc_score(codes == code, probabilities[:, code]) for code in scored]),
    ]
    assert Scorer(probabilities, one_hot(codes, classes), positive).scores() == pytest.approx(expected)


def test_a_class_that_a_fold_lacks_does_not_lower_the_means():
    codes = np.array([0, 0, 1, 1])
    assert Scorer(one_hot(codes, 3), one_hot(codes, 3), None).scores() == pytest.approx([1] * 7)


def test_predicting_one_class_scores_zero_and_not_nan():
    scores = Scorer(np.tile([0.9, 0.1], (4, 1)), one_hot(np.array([0, 0, 0, 1]), 2), 1).scores()
    assert scores == pytest.approx([0.25, 0, 0, 0.75, 0, 1, 0.5])


def test_a_fold_without_a_positive_row_has_no_sensitivity_and_no_roc_auc():
    scores = Scorer(one_hot(np.array([0, 0, 0, 1]), 2), one_hot(np.zeros(4, int), 2), 1).scores()
    assert scores[-3:] == pytest.approx([np.nan, 0.75, np.nan], nan_ok=True)


@pytest.mark.parametrize("scorer_of", [lambda *given: Scorer(*given, None), LinearScorer])
def test_shifting_the_totals_equals_scoring_again(scorer_of):
    made = world(classes=3)
    labels, probabilities = one_hot(made.label.codes, 3), made.flags.probabilities
    scorer = scorer_of(probabilities, labels)
    rows = np.flatnonzero(made.truth != made.label.codes)[:10]
    relabelled = labels.copy()
    relabelled[rows] = one_hot(made.truth[rows], 3)
    shift = scorer.relabelling(rows, (relabelled - labels)[rows]).sum(axis=0)
    assert scorer.scores(shift) == pytest.approx(Scorer(probabilities, relabelled, None).scores(), abs=5e-4)

    blocks = np.arange(len(labels)) % 40
    twice = np.r_[np.arange(len(labels)), np.flatnonzero(blocks == 0)]
    expected = Scorer(probabilities[twice], labels[twice], None).scores()
    assert scorer.scores(scorer.reweighting(blocks)[0]) == pytest.approx(expected, abs=1e-3)
