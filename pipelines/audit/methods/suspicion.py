"""The chance that each label is wrong, under the method `tuned`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale

from pipelines.audit.methods.blend import blend
from pipelines.audit.methods.noise import weigh_slips
from pipelines.labelled import LabelColumn
from pipelines.tables.limits import FEW_CLASSES

# Weights and noise rates are fitted on about this many probabilities; more would change nothing.
FITTED_CELLS = 80_000
# Raters also misjudge borderline cases. That leaves no trace in the data, since it looks just like
# overlapping classes, so these two are fixed: a compromise between planted errors and real raters'.
MISJUDGED_AT_MOST = 0.8
MISJUDGED_POWER = 4
# Raters' habits make classes differ in size by about this much, in logarithms, up to this share of the rows.
HABIT_SPREAD = 0.3
HABIT_SHARE = 0.2
ORDER_SHARE = 0.1  # of the first estimate is always kept, so that raising it makes no ties
# cleanlab also names rows that merely lie where classes overlap. Below this they are not worth a review.
WORTH_REVIEW = 0.25
# It passes over a row whose label is its likeliest, which one-way errors can be. Above this they are flagged.
ALWAYS_REVIEW = 0.4


class Suspicion(NamedTuple):
    chance: np.ndarray  # that the label is wrong
    slipped: np.ndarray  # the part of it that the data bear out
    blended: np.ndarray  # rows x classes: the pooled probabilities


def assess_labels(members: Sequence[np.ndarray], label: LabelColumn, seed: int) -> Suspicion:
    """`members` holds each model's held-out probabilities."""
    codes, classes = label.codes, members[0].shape[1]
    sample = np.random.default_rng(seed).permutation(len(codes))[: max(2000, FITTED_CELLS // classes)]
    plain = _assess(members, replace(label, order=None), sample)
    if not label.order:
        return plain
    # Raters also miss by several grades, and a scale can have more than one dimension: go halfway.
    graded = _assess([*members, _by_grade(members, label, sample)], label, sample)
    return Suspicion(*((one + other) / 2 for one, other in zip(plain, graded, strict=True)))


def _assess(members: Sequence[np.ndarray], label: LabelColumn, sample: np.ndarray) -> Suspicion:
    codes = label.codes
    odds, blended = blend(members, codes, sample)
    two_way, one_way, weight = weigh_slips(odds, label, sample)
    misjudged = MISJUDGED_AT_MOST * _doubt(blended, codes) ** MISJUDGED_POWER
    slipped = weight * one_way + (1 - weight) * two_way
    chance = (slipped + (1 - weight) * (1 - two_way) * misjudged).clip(0, 1)
    return Suspicion(_raise_to_floors(chance, blended, codes, sample), slipped, blended.T)


def _by_grade(members: Sequence[np.ndarray], label: LabelColumn, sample: np.ndarray) -> np.ndarray:
    """Probabilities from one number, the expected grade, which all grades' rows help to estimate."""
    order, given = list(label.order or ()), label.codes[sample]
    expected = [each[:, order] @ label.ranks[order] / (each[:, order].sum(axis=1) + 1e-9) for each in members]
    scores, graded = scale(np.column_stack(expected)), sample[np.isin(given, order)]
    if len(graded) == 0 or len(np.unique(given)) < 2:
        return members[0]
    grade = scale(LinearRegression().fit(scores[graded], label.ranks[label.codes[graded]]).predict(scores))
    model = LogisticRegression(C=10, max_iter=1000).fit(grade[sample, None], given)
    probabilities = np.zeros(members[0].shape)
    probabilities[:, model.classes_] = model.predict_proba(grade[:, None])
    return probabilities


def _doubt(blended: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """One minus the given label's probability, without the head start of classes that raters overuse.

    Models learn such a habit as a class's being common. Small differences in size are put down to it, and
    large ones to the population.
    """
    rows, counts = np.arange(len(codes)), np.bincount(codes, minlength=len(blended))
    logs = np.log(counts.clip(1, HABIT_SHARE * len(codes)))
    habit = logs * min(1, HABIT_SPREAD**2 / (logs[counts > 0].var() + 1e-9))
    evened = blended * np.exp(habit.mean() - habit)[:, None]
    own, total = evened[codes, rows], evened.sum(axis=0)
    if len(blended) > FEW_CLASSES:  # a right label seldom outweighs hundreds of others, so take its rival
        evened[codes, rows] = 0
        total = own + evened.max(axis=0)
    return 1 - own / total


def _raise_to_floors(
    chance: np.ndarray, blended: np.ndarray, codes: np.ndarray, sample: np.ndarray
) -> np.ndarray:
    """Keep the order, but expect at least as many wrong labels as the plainest cases reveal.

    If a class's probability levels off above zero, that floor is its rate of being given by mistake. The
    schemes miss this once a model has learned the floor exactly, since then any lower rate fits as well.
    """
    floors = np.empty((len(blended), 1))
    for code, probabilities in enumerate(np.sort(blended.take(sample, axis=1))):
        quarter = max(1, int(np.sum(codes[sample] != code)) // 4)
        lowest, next_lowest = probabilities[:quarter].mean(), probabilities[quarter : 2 * quarter].mean()
        floors[code] = max(0, lowest - (next_lowest - lowest) / 2)  # no floor where it is still falling
    given = blended[codes, np.arange(len(codes))]
    true = (given - floors[codes, 0]).clip(0) / (1 - floors.sum() + 1e-9)
    by_floors = (floors[codes, 0] * (1 - true) / given).clip(0, 1)
    ordered = np.sort(chance)
    raised = np.sort(by_floors)[np.searchsorted(ordered, chance)]
    return np.maximum(chance, (1 - ORDER_SHARE) * raised + ORDER_SHARE * chance)
