"""The valid candidates found so far for a batch of subjects.

Arrays of candidates have the shape (subject, candidate, feature), and `rows` says which subjects they are.
"""

from collections.abc import Callable

import numpy as np

from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.plausible import Plausible

MOST_KEPT = 120
PLACE_BITS = 2**16 - 1
CHANGE_COST = 2.0  # touching one more feature is as bad as moving one by this many spreads
VALID_MARGIN = 0.002  # in log-odds: keeps a result valid whatever the batch size does to rounding
FRAGILE_MARGIN, FRAGILE_COST = 0.06, 1.0  # a result that reads as 50% comes after a clearer one


class Pool:
    """Rounds candidates to allowed values before the model sees them, and keeps the cheapest valid ones."""

    def __init__(
        self,
        plausible: Plausible,
        goal: Goal,
        subjects: np.ndarray,
        margin_of: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.space, self.subjects, self._margin_of = plausible.space, subjects, margin_of
        self.low, self.high = plausible.bounds(goal, subjects)
        self.subject_margins = margin_of(subjects)
        self.points = np.repeat(subjects[:, None], MOST_KEPT + 1, axis=1)
        self.margins = np.repeat(self.subject_margins[:, None], MOST_KEPT + 1, axis=1)
        # Ascending. Empty places cost infinitely much and hold the subject itself.
        self.costs = np.full(self.margins.shape, np.inf)
        # The likeliest candidate so far, valid or not: where the next round of the search starts.
        self.best, self.best_margins = subjects.copy(), self.subject_margins.copy()

    @property
    def counts(self) -> np.ndarray:
        return np.isfinite(self.costs).sum(axis=1)

    def snap(self, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The nearest allowed candidates. NaN in a candidate means "leave this feature alone"."""
        subjects, half_step = self.subjects[rows, None], self.space.step / 2
        rounded = self.space.from_steps(np.rint(self.space.to_steps(candidates)))
        allowed = np.minimum(np.maximum(rounded, self.low[rows, None]), self.high[rows, None])
        moves = np.minimum(np.abs(candidates - subjects), np.abs(allowed - subjects)) >= half_step
        return np.where(moves, allowed, subjects)

    def offer(self, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Predict the candidates, keep the good ones, and return by how much each reaches the goal."""
        return self.offer_snapped(rows, self.snap(rows, candidates))

    def offer_snapped(self, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        kept = self.counts[rows].max() + 1  # with one empty place, so that the subject counts as seen
        points = np.concatenate([self.points[rows, :kept], candidates], axis=1)
        first = first_occurrence(points)
        unseen = first == np.arange(points.shape[1])
        unseen[:, :kept] = False
        margins, costs = np.empty(first.shape), np.full(first.shape, np.inf)
        margins[:, :kept], costs[:, :kept] = self.margins[rows, :kept], self.costs[rows, :kept]
        if unseen.any():
            margins[unseen] = self._margin_of(points[unseen])
        each = np.arange(len(rows))
        margins = margins[each[:, None], first]

        likeliest = margins.argmax(axis=1)
        better = margins[each, likeliest] > self.best_margins[rows]
        self.best[rows[better]] = points[each, likeliest][better]
        self.best_margins[rows[better]] = margins[each, likeliest][better]

        valid = unseen & (margins >= VALID_MARGIN)
        gaps = self.space.gaps(self.subjects[rows[valid.nonzero()[0]]], points[valid])
        costs[valid] = (gaps + CHANGE_COST * (gaps > 0)).sum(axis=1) + FRAGILE_COST * (
            margins[valid] < FRAGILE_MARGIN
        )
        places = min(np.isfinite(costs).sum(axis=1).max(), MOST_KEPT)
        order = np.argsort(costs, axis=1, kind="stable")[:, :places]
        # Empty places get the subject again.
        cheapest = each[:, None], np.where(np.isfinite(costs[each[:, None], order]), order, kept - 1)
        for stored, values in ((self.points, points), (self.margins, margins), (self.costs, costs)):
            stored[rows, :places] = values[cheapest]
        return margins[:, kept:]


def first_occurrence(points: np.ndarray) -> np.ndarray:
    """For each candidate, the place of the same subject's first equal one."""
    bits = points.astype(float, copy=False).view(np.uint64)
    mixers = np.full(points.shape[2], 0x9E3779B97F4A7C15, np.uint64).cumprod()
    places = np.arange(points.shape[1])
    # Sorting hashes with the place in their low bits is several times faster than a stable argsort.
    keys = np.sort(((bits ^ (bits >> 29)) @ mixers).view(np.int64) & ~PLACE_BITS | places)
    each, order = np.arange(len(points))[:, None], keys & PLACE_BITS
    starts = np.ones(keys.shape, dtype=bool)
    starts[:, 1:] = (keys[:, 1:] ^ keys[:, :-1]) & ~PLACE_BITS != 0
    first = np.empty_like(order)
    first[each, order] = order[each, np.maximum.accumulate(starts * places, axis=1)]
    return first
