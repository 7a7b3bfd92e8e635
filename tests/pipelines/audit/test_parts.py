from dataclasses import replace

import numpy as np
import pytest

from pipelines.audit import estimates
from pipelines.audit.estimates import FullReview
from pipelines.audit.flags import Flags
from pipelines.audit.metrics import MCC
from pipelines.audit.parts import NO_PART, heard_chances, part_size, plan_parts
from pipelines.audit.review import Review
from pipelines.audit.selection import Selection, select_rows
from pipelines.audit.settings import Effort
from pipelines.labelled import NO_LABEL, LabelColumn
from tests.support.reviews import panel_of, world


def test_a_part_takes_about_ten_minutes_within_limits():
    assert [part_size(seconds) for seconds in (0.5, 20, 40, 900)] == [200, 30, 15, 10]


def test_any_survey_is_cut_whole_and_any_start_of_it_stands_for_the_table():
    random = np.random.default_rng(0)
    for seed in range(150):
        codes = random.choice([NO_LABEL, 0, 1], (2, 120), p=[0.1, 0.6, 0.3])
        labels = [LabelColumn("x", ("a", "b"), each, 1) for each in codes]
        suspicion = np.where(codes == NO_LABEL, np.nan, random.random(codes.shape))
        flags = [Flags(each, each > random.choice([0.5, 0.9, 1]), None, None) for each in suspicion]
        effort = Effort([None, 0, 12][seed % 3], int(random.choice([0, 25, 200])))
        earlier, size = random.random(120) < random.choice([0, 0.3]), int(random.integers(10, 40))

        whole, cut = (select_rows(labels, flags, effort, seed, earlier, each) for each in (None, size))

        assert (whole.flagged == cut.flagged).all() and (whole.control == cut.control).all()
        assert ((cut.part != NO_PART) == cut.sent).all() and whole.part.max() <= 0
        if not cut.sent.any():
            continue
        sizes = np.bincount(cut.part[cut.sent])
        assert sizes.max() <= min(size, sizes.min() + 1)
        if not effort.controls:
            order = np.argsort(-np.where(cut.flagged, suspicion, 0).max(axis=0)[cut.rows])
            assert (np.diff(cut.part[cut.rows][order]) >= 0).all()
            continue
        review = Review(labels[0], cut, codes[0], cut.sent & (cut.part <= random.integers(len(sizes))))
        assert review.weights().sum() == pytest.approx((review.labelled & ~earlier).sum(), rel=0.02)


def test_the_first_parts_of_a_huge_survey_have_controls_and_later_flags():
    part, due = plan_parts(np.arange(69_000), np.arange(69_000, 69_100), 70_000, 30, 0)
    assert np.bincount(part[69_000:69_100])[:5].min() >= 4
    assert np.bincount(part[part < due])[:1500].min() >= 5
    assert part[:15].max() == 0


def test_rows_are_heard_as_often_as_their_stated_chance():
    heard, stated = [], []
    for seed in range(600):
        part, due = plan_parts(np.arange(60), np.arange(60, 90), 90, 15, seed)
        heard.append(np.random.default_rng(seed).random(90) < np.array([1, 1, 0.5, 0.2, 0, 0])[part])
        stated.append(heard_chances(part, due, heard[-1]))
    assert np.abs(np.mean(heard, axis=0) - np.mean(stated, axis=0)).max() < 0.08


@pytest.mark.parametrize("parts", [2, 4])
def test_intervals_hold_after_a_few_parts_and_those_mend_more_than_their_share(parts, monkeypatch):
    monkeypatch.setattr(estimates, "DRAWS", 200)
    made, errors, covered, gains = world(), [], [], []
    for seed in range(60):
        panel = panel_of(made, seed)
        selection = select_rows([made.label], [made.flags], Effort(), seed, part_size=30)
        done = selection.sent & (selection.part < parts)
        review = panel.review(selection, done, done, done)
        full = FullReview.of(review, made.flags.probabilities, seed)
        scores, left = full.scores(made.flags.probabilities), full.wrong_labels_left()
        truth = replace(made, truth=panel.labels).true_scores()[MCC]
        errors.append(scores.value[MCC] - truth)
        wrong = (panel.labels != review.corrected).sum()
        covered.append([scores.low[MCC] <= truth <= scores.high[MCC], left.low <= wrong <= left.high])
        changes = panel.labels != made.label.codes
        gains.append(changes[done].mean() / changes[selection.sent].mean())
    assert abs(np.mean(errors)) < 0.04
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(gains) > 1.15


@pytest.mark.parametrize("classes", [2, 8])
def test_the_interval_of_a_flawless_model_reaches_one_while_flags_are_left(classes):
    made = world(classes=classes, wrong=0.1)
    sure = np.eye(classes)[made.truth] * 0.9 + 0.1 * made.flags.probabilities
    suspicion = 1 - sure[np.arange(len(sure)), made.label.codes]
    flags = Flags(suspicion, suspicion > 0.5, made.truth, sure)
    selection = select_rows([made.label], [flags], Effort(40), 0)
    review = panel_of(made, 0, accuracy=1).review(selection, *[selection.sent] * 3)
    assert (FullReview.of(review, sure, 0).scores(sure).high == 1).all()


def test_a_complete_review_gives_the_same_estimate_with_and_without_parts():
    made = world()
    cut = select_rows([made.label], [made.flags], Effort(), 0, part_size=17)
    stored = Selection.in_one_part(cut.flagged, cut.control, cut.inclusion_probability, cut.earlier)
    with_votes = panel_of(made, 0).review(cut, *[cut.sent] * 3)
    one, other = (
        FullReview.of(review, made.flags.probabilities, 0).scores(made.flags.probabilities)
        for review in (with_votes, replace(with_votes, selection=stored, votes=None))
    )
    assert (one.value == other.value).all() and (one.low == other.low).all()
