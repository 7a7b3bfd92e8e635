from dataclasses import replace

import numpy as np
import pytest

from benchmarks.panels import Panel
from pipelines.audit import estimates
from pipelines.audit.estimates import FullReview
from pipelines.audit.metrics import MCC
from pipelines.audit.open_items import OpenItems
from pipelines.audit.review import CANNOT_ASSESS, NO_VOTE
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from tests.support.reviews import panel_of, world


@pytest.mark.parametrize(("classes", "second_done"), [(2, 1), (4, 1), (2, 0.3), (3, 0)])
def test_intervals_hold_with_tiebreaks_open_and_an_expert_behind(classes, second_done, monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made, errors, covered = world(classes=classes), [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        panel = panel_of(made, seed)
        selection = select_rows([made.label], [made.flags], Effort(), seed)
        sent = selection.sent
        review = panel.review(selection, sent, sent & (random.random(800) < second_done), sent & False)
        full = FullReview.of(review, made.flags.probabilities, seed)
        scores, left = full.scores(made.flags.probabilities), full.wrong_labels_left()
        truth = replace(made, truth=panel.labels).true_scores()
        errors.append(scores.value[MCC] - truth[MCC])
        wrong = (panel.labels != review.corrected).sum()
        covered.append([*(scores.low <= truth) & (truth <= scores.high), left.low <= wrong <= left.high])
    assert abs(np.mean(errors)) < 0.03
    assert np.mean(covered, axis=0).min() >= 0.9


def test_an_open_item_can_only_go_the_way_that_its_votes_leave_open():
    made = world(rows=300, classes=3)
    review = made.review()
    votes = np.where([review.sent, review.sent, review.sent & False], review.corrected, NO_VOTE)
    rows = np.flatnonzero(review.sent & (made.label.codes == 0))[:4]
    votes[:2, rows] = np.transpose([(0, 2), (0, CANNOT_ASSESS), (1, NO_VOTE), (0, NO_VOTE)])
    answered = review.answered & ~np.isin(np.arange(300), rows)

    items = OpenItems.of(replace(review, votes=votes, answered=answered), made.flags.probabilities)

    assert items.change[0] == pytest.approx([-1, 0, 1])
    assert items.chance[1] == 0
    assert items.chance[2] > 10 * items.chance[3] > 0


def test_wrong_labels_left_allows_for_a_tiebreaker_who_names_a_third_class(monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made, covered = world(classes=8), []
    selection = select_rows([made.label], [made.flags], Effort(None, 800), 0)
    for seed in range(10):
        random = np.random.default_rng(seed)
        hard = (made.truth != made.label.codes) & (random.random(800) < 0.7)
        panel = Panel.independent(made.label, made.truth, np.where(hard, 0.55, 0.99), random)
        review = panel.review(selection, selection.sent, selection.sent, selection.sent & False)
        left = FullReview.of(review, made.flags.probabilities, seed).wrong_labels_left()
        covered.append(left.low <= (panel.labels != review.corrected).sum() <= left.high)
    assert sum(covered) >= 9
