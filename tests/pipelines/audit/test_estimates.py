from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score

from pipelines.audit import estimates
from pipelines.audit.estimates import FullReview
from pipelines.audit.metrics import MCC, METRICS, Scorer, one_hot
from tests.support.reviews import world


def estimate(made, review):
    return FullReview.of(review, made.flags.probabilities, 0)


@pytest.mark.parametrize(("classes", "answered_share"), [(2, 1.0), (3, 1.0), (2, 0.6)])
def test_estimates_centre_on_the_full_review_and_cover_it(classes, answered_share, monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made = world(classes=classes)
    truth, errors, covered, left_errors = made.true_scores(), [], [], []
    for seed in range(100):
        review = made.review(seed=seed, answered_share=answered_share)
        full = estimate(made, review)
        scores = full.scores(made.flags.probabilities)
        errors.append(scores.value - truth)
        covered.append((scores.low <= truth) & (truth <= scores.high))
        left_errors.append(full.wrong_labels_left().value / (review.corrected != made.truth).sum() - 1)
    assert np.abs(np.mean(errors, axis=0)).max() < 0.015
    assert np.mean(covered, axis=0)[MCC] >= 0.9
    assert np.mean(covered) >= 0.9
    assert abs(np.mean(left_errors)) < 0.1


def test_intervals_allow_for_unseen_members_of_a_very_small_class(monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 400)
    made = world(rows=1200, classes=3, wrong=0)
    known, hidden = np.arange(15), np.flatnonzero(made.flags.suspicion < 0.5)[-10:]
    probabilities = np.pad(made.flags.probabilities, [(0, 0), (0, 1)])
    probabilities[known] = [0, 0, 0, 1]
    given, truth = made.label.codes.copy(), made.truth.copy()
    given[known] = truth[known] = truth[hidden] = 3
    label = replace(made.label, classes=tuple("abcd"), codes=given)
    made = replace(made, label=label, truth=truth, flags=replace(made.flags, probabilities=probabilities))
    lows = [estimate(made, made.review(seed=seed)).scores(probabilities).low for seed in range(20)]
    assert (np.mean(lows <= made.true_scores(), axis=0) >= 0.9).all()


def test_guessing_experts_raise_the_corrected_score_but_not_the_estimate():
    made = world(rows=2000, wrong=0.3)
    review = made.review(controls=200)
    guesses = np.where(review.sent, np.random.default_rng(1).integers(0, 2, 2000), made.label.codes)
    scenarios = made.scenarios(replace(review, corrected=guesses))
    given, corrected, random = scenarios.means["mcc"]["plain"][["given", "corrected", "random"]]
    assert corrected > given + 0.05
    assert random == pytest.approx(corrected, abs=0.03)
    assert scenarios.estimates["plain"].low[MCC] < 0 < scenarios.estimates["plain"].high[MCC]


def test_a_review_of_every_row_is_exact():
    made = world(rows=100)
    full = estimate(made, made.review(controls=100))
    scores, left = full.scores(made.flags.probabilities), full.wrong_labels_left()
    for part in (scores.value, scores.low, scores.high):
        assert part == pytest.approx(made.true_scores())
    assert left.high == 0


def test_controls_without_a_change_leave_room_for_wrong_labels():
    made = world(wrong=0)
    full = estimate(made, made.review())
    assert full.wrong_labels_left().value == 0
    assert 10 < full.wrong_labels_left().high < 40
    assert full.scores(made.flags.probabilities).low[MCC] < made.true_scores()[MCC] - 0.02


@pytest.mark.parametrize("options", [{"controls": 0}, {"answered_share": 0}])
def test_there_is_no_estimate_when_nothing_stands_for_the_unreviewed_rows(options):
    made = world()
    assert estimate(made, made.review(**options)) is None


def test_rows_of_earlier_rounds_count_as_known():
    made = world(rows=200)
    review = made.review(controls=0)
    label = replace(made.label, codes=np.where(review.sent, made.label.codes, made.truth))
    selection = replace(review.selection, earlier=~review.sent)
    full = estimate(made, replace(review, label=label, corrected=made.truth, selection=selection))
    assert full.scores(made.flags.probabilities).low == pytest.approx(made.true_scores())


def test_each_class_has_intervals_that_cover_the_full_review(monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made = world(classes=3)
    held_out = made.flags.probabilities
    truth = Scorer(held_out, one_hot(made.truth, 3), None).diagnostics()
    assert truth[0] == pytest.approx(recall_score(made.truth, held_out.argmax(axis=1), average=None))
    found = [estimate(made, made.review(seed=seed)).scores_by_class(held_out) for seed in range(20)]
    assert np.mean([(each.low <= truth) & (truth <= each.high) for each in found]) >= 0.93
    assert np.mean([each.high - each.low for each in found]) < 0.2
    assert np.mean([each.value for each in found], axis=0) == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_that_is_predicted_seldom_and_never_rightly_may_have_no_sensitivity(classes, monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made, last = world(classes=classes), classes - 1
    few = np.flatnonzero((made.truth == 0) & (made.label.codes == 0) & ~made.flags.flagged)[:3]
    held_out = made.flags.probabilities + np.eye(classes)[0]
    held_out[few, last] = 3
    for seed in range(5):
        full = estimate(made, made.review(seed=seed))
        by_class = full.scores_by_class(held_out)
        low = by_class.low[0, last] if by_class else full.scores(held_out).low[METRICS.index("sensitivity")]
        assert low == pytest.approx(0, abs=1e-9)
