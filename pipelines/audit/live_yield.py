"""What an open survey has found so far, what the rest would take, and whether to go on."""

from collections.abc import Sequence

import numpy as np

from pipelines.audit.estimates import FullReview
from pipelines.audit.parts import NO_PART
from pipelines.audit.review import NO_VOTE, Review
from pipelines.audit.summary import Advice, Changes, LabelYield, Yield

WORTHWHILE_YIELD = 0.2  # one change for five items
USUAL_TIE_SHARE, USUAL_ITEMS = 0.2, 10  # until the votes say otherwise, and how many items that is worth
ENOUGH_CONTROLS = 50
FEWEST_FLAGS, LATEST_FLAGS = 30, 60


def live_yield(
    reviews: Sequence[Review],
    probabilities: Sequence[np.ndarray],
    *,
    seed: int,
    seconds: float,
    repeat_share: float = 0,
) -> Yield:
    """For each label column, the review so far and the plain held-out probabilities.

    `seconds` is one expert's time for an item. Closing the survey now would give the same figures.
    """
    labels = [_label_yield(n, *each, seed) for n, each in enumerate(zip(reviews, probabilities, strict=True))]
    left = np.any([review.sent & review.unreviewed for review in reviews], axis=0)
    votes = np.array([review.votes for review in reviews])  # by label column, seat and row
    missing = (votes[0, :2] == NO_VOTE).sum(axis=0)
    paired = missing == 0
    ties = (paired & (votes[:, 0] != votes[:, 1]).any(axis=0)).sum()
    tie_share = (ties + USUAL_TIE_SHARE * USUAL_ITEMS) / (paired.sum() + USUAL_ITEMS)
    ties_open = int((left & paired).sum())
    answers = missing[left].sum() * (1 + repeat_share) + tie_share * (left & ~paired).sum() + ties_open
    return Yield(labels, int(left.sum()), ties_open, float(answers * seconds), advice(reviews))


def _label_yield(position: int, review: Review, probabilities: np.ndarray, seed: int) -> LabelYield:
    flags, controls = (
        Changes(int((review.changed & rows).sum()), int((review.answered & review.labelled & rows).sum()))
        for rows in (review.selection.flagged[position], review.selection.control)
    )
    full = FullReview.of(review, probabilities, seed)
    limits = full.wrong_labels_left().limits() if full else None
    return LabelYield(review.label.name, int(review.changed.sum()), flags, controls, limits)


def advice(reviews: Sequence[Review]) -> Advice:
    """Go on while items mend a label in five, and until the controls can carry an estimate."""
    selection = reviews[0].selection
    left = np.any([review.sent & review.unreviewed for review in reviews], axis=0)
    waiting = np.any([review.open for review in reviews], axis=0)
    changed = np.any([review.changed for review in reviews], axis=0)
    flag, answered = selection.due != NO_PART, selection.sent & ~left
    if not left.any():
        return Advice(False, "Every item is finished.")
    if (flag & left).any():
        # The next flags resemble the last ones that came by suspicion, not the few drawn from far behind.
        in_turn = np.flatnonzero(flag & answered & (selection.part == selection.due))
        if len(in_turn) < min(FEWEST_FLAGS, flag.sum() / 2):
            return Advice(True, "Go on: too few flags are decided to tell what the rest would find.")
        parts = selection.part[in_turn]
        latest = in_turn[parts >= np.sort(parts)[-LATEST_FLAGS:][0]]
        found = f"the panel changed {changed[latest].sum():,} of the latest {len(latest):,} flags"
        # A dip by chance must not end a survey, so the rate has to be a standard error too low.
        if changed[latest].mean() >= WORTHWHILE_YIELD - 0.4 / np.sqrt(len(latest)):
            return Advice(True, f"Go on: {found}.")
    else:
        found = "every flag is finished"
    controls, enough = selection.control & answered, min(ENOUGH_CONTROLS, selection.control.sum())
    if controls.sum() < enough:
        more = f"the estimates need at least {enough} controls and have {controls.sum()}"
        return Advice(True, f"Go on a little: {found}, but {more}.")
    if (selection.control & left).any():
        on_controls = f"the panel changed {changed[controls].sum():,} of {controls.sum():,} controls"
        if changed[controls].mean() >= WORTHWHILE_YIELD:
            return Advice(True, f"Go on: {on_controls}, so the others are worth their time too.")
    text = f"You can stop: {found}, and the rest would probably mend less than one label in five items."
    if selection.control.any():
        text += " Going on would still narrow the intervals."
    if waiting.any():
        text += " Items that already have a vote are the quickest to finish."
    return Advice(False, text)
