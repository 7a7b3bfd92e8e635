"""The scores that a review of every row would have given, estimated from the controls.

A small regression predicts which unreviewed labels the panel would change. Its errors on the
controls, weighted by the inverse of their inclusion probabilities, then correct it, so the estimate
does not rest on the regression being right (a model-assisted difference estimator).
"""

from dataclasses import astuple, dataclass
from itertools import product

import numpy as np

from pipelines.audit.metrics import (
    DIAGNOSTICS,
    METRICS,
    MOST_EXACT_CLASSES,
    Scorer,
    for_classes,
    one_hot,
    shiftable_scorer,
)
from pipelines.audit.open_items import OpenItems
from pipelines.audit.parts import NO_PART
from pipelines.audit.review import Review
from pipelines.audit.summary import Limits

DRAWS = 2000
RIDGE = 2.0
FLAGS = 4  # among the kinds of row
# Controls that show no change do not prove that there is none. Like a weak prior for a
# proportion, the interval (never the estimate) allows for a fraction of a change that nobody saw.
# With a half, intervals were wider than needed in simulation; with a quarter, PRAUC's too narrow.
UNSEEN_CHANGES = 1 / 3
# A survey that stopped early often has too few controls to show a single change. The share of its items
# without a vote is added to the allowance, up to this much.
MOST_ADDED = 1 / 2
# One class's sensitivity or specificity hangs on the changes among a few controls. With this much more,
# n controls without a change allow for a share of 3 / n, as in the rule of three.
ADDED_FOR_A_CLASS = 1 / 6


@dataclass(frozen=True)
class Interval:
    """Values with their 95% limits."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, value: np.ndarray, draws: np.ndarray) -> "Interval":
        """`draws` holds one or more sets of draws. The limits are the widest that any set gives."""
        low, high = np.quantile(draws, [0.025, 0.975], axis=1)
        return cls(value, np.minimum(low.min(axis=0), value), np.maximum(high.max(axis=0), value))

    def limits(self, position: int | tuple[int, ...] = ()) -> Limits:
        return Limits(*(float(part[position]) for part in (self.value, self.low, self.high)))


class FullReview:
    """The labels of a review of every row, as far as they are known. It covers the labelled rows."""

    def __init__(self, review: Review, weights: np.ndarray, probabilities: np.ndarray, seed: int) -> None:
        labelled, classes = review.labelled, len(review.label.classes)
        probabilities = for_classes(probabilities, classes)
        self.labelled, self.positive, self.seed = labelled, review.label.positive, seed
        self.unheard, self.most_left = (review.unreviewed & ~review.open)[labelled], review.unreviewed.sum()
        sent = review.sent[labelled]
        self.allowance = UNSEEN_CHANGES + min((sent & self.unheard).sum() / max(sent.sum(), 1), MOST_ADDED)
        self.class_reach = 1 + ADDED_FOR_A_CLASS / self.allowance
        self.open = np.flatnonzero(review.open[labelled])
        self.open_items = OpenItems.of(review, probabilities)
        weights, probabilities = weights[labelled], probabilities[labelled]
        given = one_hot(review.label.codes[labelled], classes)
        known = one_hot(np.where(review.changed, review.corrected, review.label.codes)[labelled], classes)
        known[self.open] += self.open_items.chance[:, None] * self.open_items.change
        self.likely_change = likely_changes(given, probabilities)

        self.sample = np.flatnonzero(weights > 1)
        self.stands_for = weights[self.sample] - 1
        changed = 1 - (known * given).sum(axis=1)[self.sample]
        doubt = 1 - (given * probabilities).sum(axis=1)
        disputed = given.argmax(axis=1) != probabilities.argmax(axis=1)
        by_class = [given] if classes <= MOST_EXACT_CLASSES else []  # else each has too few controls
        predictors = np.column_stack(
            [np.ones(len(given)), doubt, disputed, review.certain[labelled], *by_class]
        )
        self.chance, held_out = _change_chances(predictors, self.sample, changed, self.stands_for)
        self.labels = known + (self.chance * self.unheard)[:, None] * self.likely_change
        self.known, self.foreseen = known, held_out[:, None] * self.likely_change[self.sample]
        self.label_errors = (known - given)[self.sample] - self.foreseen
        self.count_errors = changed - held_out

        # Gamma weights keep the skew of a count of rare changes, which a normal interval would lose.
        # Their variance, w(w - 1) for a row of weight w, is that of sampling without replacement.
        random, scale = np.random.default_rng(seed), weights[self.sample]
        self.drawn_weights = random.gamma(self.stands_for / scale, scale, (DRAWS, len(scale)))
        self.unseen_rows, self.unseen_weights, self.unseen = self._draw_unseen(
            review, doubt, disputed, random
        )
        self.open_errors = self.open_items.errors(weights[self.open], DRAWS, random)

    @classmethod
    def of(cls, review: Review, probabilities: np.ndarray, seed: int) -> "FullReview | None":
        """None when nothing stands for the unreviewed rows, as without controls."""
        weights = review.weights()
        return None if weights is None else cls(review, weights, probabilities, seed)

    def _draw_unseen(
        self, review: Review, doubt: np.ndarray, disputed: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sets of draws with no unseen change, and with one in each kind of row: rows, weights and changes.

        Changes to disputed rows, doubtful ones, sure ones of the largest class and other sure ones
        move the scores in different directions, so they must not cancel each other out. Among flags
        what nobody saw may as well be a label that stays.
        """
        doubtful = doubt > np.quantile(doubt, 0.9 * (1 - disputed.mean()))
        sizes = self.labels.sum(axis=0)
        common = self.labels[:, sizes.argmax()] > 0.5
        flags = review.selection.due[self.labelled] != NO_PART
        kinds = np.select([flags, disputed, doubtful, common], [FLAGS, 1, 2, 3])
        sets = [(np.zeros(DRAWS, int), np.zeros(DRAWS))]
        for kind in np.unique(kinds[self.unheard]):
            sets += [
                self._unseen_among(kinds == kind, random, sign)
                for sign in ((1, -1) if kind == FLAGS else (1,))
            ]
        changes = [self.likely_change[rows] for rows, _ in sets]
        # In a mean over classes the smallest weighs as much as any, and the model expects few changes to it.
        smallest = np.where(sizes > 0, sizes, np.inf).argmin()
        if self.positive is None and (self.unheard & (others := self.labels[:, smallest] < 0.5)).any():
            drawn, weight = self._unseen_among(others, random)
            if len(sizes) > MOST_EXACT_CLASSES:  # to first order its score would fall without limit
                weight = weight / (1 + weight / max(sizes[smallest], 1))
            sets.append((drawn, weight))
            changes.append(np.eye(len(sizes))[smallest] - self.labels[sets[-1][0]])
        rows, weights = map(np.array, zip(*sets, strict=True))
        return rows, weights, np.array(changes) * weights[..., None]

    def _unseen_among(
        self, among: np.ndarray, random: np.random.Generator, sign: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draws of one of these rows, and of how many unseen changes it stands for."""
        unheard = np.flatnonzero(self.unheard & among)
        stands_for = len(unheard) / (1 + among[self.sample].sum())
        rows = random.choice(unheard, DRAWS)
        return rows, sign * np.minimum(random.gamma(self.allowance, stands_for + 1, DRAWS), len(unheard))

    def shifts(self, probabilities: np.ndarray) -> tuple[Scorer, np.ndarray, np.ndarray]:
        """A model's scorer, the correction to its totals, and sets of plausible corrections."""
        held_out = for_classes(probabilities[self.labelled], self.labels.shape[1])
        scorer = shiftable_scorer(held_out, self.labels, self.positive)
        errors = scorer.relabelling(self.sample, self.label_errors)
        drawn = self._plausible(scorer, self.unseen_rows, self.unseen)
        return scorer, np.tensordot(self.stands_for, errors, 1), drawn

    def _plausible(self, scorer: Scorer, unseen_rows: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        errors = scorer.relabelling(self.sample, self.label_errors)
        drawn = np.tensordot(self.drawn_weights, errors, 1) + scorer.relabelling(unseen_rows, unseen)
        undecided = np.tensordot(self.open_errors, scorer.relabelling(self.open, self.open_items.change), 1)
        return _each_with_each(drawn, undecided)

    def _without_regression(self, scorer: Scorer, probabilities: np.ndarray) -> np.ndarray:
        """What to add to each plausible correction, to have it rest on the controls alone.

        The regression gives every unreviewed row a fraction of a change. The score of a class that is
        seldom predicted hangs on a few such rows, and most often none of them changes at all.
        """
        held_out = for_classes(probabilities[self.labelled], self.labels.shape[1])
        foreseen = np.tensordot(self.drawn_weights, scorer.relabelling(self.sample, self.foreseen), 1)
        return Scorer(held_out, self.known, self.positive).totals - scorer.totals + foreseen

    def scores(self, probabilities: np.ndarray) -> Interval:
        """The METRICS of all held-out predictions together."""
        scorer, shift, drawn = self.shifts(probabilities)
        draws = scorer.scores(drawn)
        if self.positive is not None:
            farther = self._plausible(scorer, self.unseen_rows, self.class_reach * self.unseen)
            both = (farther, farther + self._without_regression(scorer, probabilities))
            is_diagnostic = np.isin(METRICS, DIAGNOSTICS)
            draws = np.concatenate([np.where(is_diagnostic, scorer.scores(each), draws) for each in both])
        return Interval.around(scorer.scores(shift), draws)

    def scores_by_class(self, probabilities: np.ndarray) -> Interval | None:
        """The DIAGNOSTICS by class. None for two classes, and for so many that most have few controls."""
        if self.positive is not None or self.labels.shape[1] > MOST_EXACT_CLASSES:
            return None
        (scorer, shift, drawn), random = self.shifts(probabilities), np.random.default_rng([self.seed, 5])
        limits, plain = [], self._without_regression(scorer, probabilities)
        for code in range(self.labels.shape[1]):
            own = self._plausible(scorer, *self._unseen_of_class(code, scorer.predicted[:, code] > 0, random))
            shifts = shift, drawn, own, own + plain
            value, *draws = (scorer.diagnostics(each)[..., code].clip(0, 1) for each in shifts)
            limits.append(astuple(Interval.around(value, np.moveaxis(np.hstack(draws), 0, -1))))
        return Interval(*np.moveaxis(np.array(limits), 0, -1))

    def _unseen_of_class(
        self, code: int, is_predicted: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sets of unseen changes out of the class and into it, in rows predicted as it and in others."""
        into, is_own = np.eye(self.labels.shape[1])[code], self.labels[:, code] > 0.5
        sets = [(self.unseen_rows[0], self.unseen[0])]  # the set without any
        for own, predicted in product((True, False), repeat=2):
            if (self.unheard & (among := (is_own == own) & (is_predicted == predicted))).any():
                rows, weights = self._unseen_among(among, random)
                change = self.likely_change[rows] if own else into - self.labels[rows]
                sets.append((rows, self.class_reach * weights[:, None] * change))
        rows, changes = map(np.array, zip(*sets, strict=True))
        return rows, changes

    def wrong_labels_left(self) -> Interval:
        """How many unreviewed labels the panel would change."""
        expected, most = self.chance[self.unheard].sum() + self.open_items.chance.sum(), self.most_left
        value = expected + self.stands_for @ self.count_errors
        draws = expected + self.drawn_weights @ self.count_errors + self.unseen_weights
        draws = _each_with_each(draws, self.open_errors.sum(axis=-1))
        return Interval.around(np.clip(value, 0, most), np.clip(draws, 0, most))

    def weighted_labels(self) -> np.ndarray:
        """Labels whose sum over any large set of rows estimates the full review's. Not chances."""
        labels = self.labels.copy()
        labels[self.sample] += self.stands_for[:, None] * self.label_errors
        return labels


def likely_changes(given: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """What a change would add to each one-hot label: a move to the other classes, by their probability."""
    # A class that no row has must get no share at all, or it would enter the means over classes.
    others = np.maximum(probabilities, 1e-6 * given.any(axis=0)) * (1 - given)
    return others / others.sum(axis=1, keepdims=True) - given


def _each_with_each(sets: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.concatenate([sets + other for other in others])


def _change_chances(
    predictors: np.ndarray, sample: np.ndarray, changed: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted ridge regression: each row's chance, and each sampled row's had it been left out."""
    if len(sample) < 2:
        return np.zeros(len(predictors)), np.zeros(len(sample))
    seen = predictors[sample]
    weighted = seen.T * weights / weights.mean()
    penalty = np.diag([0] + [RIDGE] * (seen.shape[1] - 1))  # the intercept goes free
    solver = np.linalg.solve(weighted @ seen + penalty, weighted)
    chance = predictors @ (solver @ changed)
    leverage = (seen * solver.T).sum(axis=1)
    held_out = (chance[sample] - leverage * changed) / (1 - leverage)
    return np.clip(chance, 0, 1), np.clip(held_out, 0, 1)
