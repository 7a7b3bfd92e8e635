import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from pipelines.audit.live_yield import advice, live_yield
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from tests.support.reviews import panel_of, world


def after(made, parts, *, controls=100, accuracy=1.0, ties=True):
    selection = select_rows([made.label], [made.flags], Effort(None, controls), 0, part_size=30)
    done = selection.sent & (selection.part < parts)
    return panel_of(made, 0, accuracy).review(selection, done, done, done & ties)


def yield_of(made, review):
    return live_yield([review], [made.flags.probabilities], seed=0, seconds=10, repeat_share=0.1)


def test_before_any_answer_the_whole_survey_is_left():
    made = world()
    live, items = yield_of(made, after(made, 0)), made.flags.flagged.sum() + 100
    assert (live.items_left, live.seconds_left) == (items, pytest.approx(items * (2 * 1.1 + 0.2) * 10))
    assert live.labels[0].wrong_labels_left is live.labels[0].flags.rate is None
    assert live.go_on.worthwhile


def test_the_yield_counts_decisions_and_gives_the_estimate_of_closing_now():
    made = world()
    review = after(made, 3, accuracy=0.85, ties=False)
    live = yield_of(made, review)
    (label,) = live.labels
    assert label.changed == label.flags.changed + label.controls.changed == review.changed.sum()
    assert label.flags.rate > 2 * label.controls.rate
    assert live.ties_open == review.open.sum() > 0
    assert live.items_left + label.flags.answered + label.controls.answered == review.sent.sum()
    assert label.wrong_labels_left.high == made.scenarios(review).full_review.wrong_labels_left().high
    json.dumps(asdict(live), allow_nan=False)


@pytest.mark.parametrize(
    ("on_flags", "elsewhere", "parts", "controls", "worthwhile", "words"),
    [
        (0.02, 0.02, 1, 100, True, "too few flags"),
        (0.8, 0.02, 6, 100, True, "of the latest"),
        (0.02, 0.02, 3, 100, True, "at least 50 controls"),
        (0.02, 0.02, 3, 0, False, "You can stop"),
        (0.02, 0.02, 7, 100, False, "would still narrow"),
        (0.02, 0.5, 7, 100, True, "worth their time too"),
        (0.8, 0.02, 99, 100, False, "Every item is finished"),
    ],
)
def test_advice_on_when_to_stop(on_flags, elsewhere, parts, controls, worthwhile, words):
    made = world(rows=1500)
    wrong = np.random.default_rng(5).random(1500) < np.where(made.flags.flagged, on_flags, elsewhere)
    given = advice([after(replace(made, truth=made.label.codes ^ wrong), parts, controls=controls)])
    assert (given.worthwhile, words in given.reason) == (worthwhile, True)
