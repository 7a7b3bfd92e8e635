"""The chance that each label is wrong, under the method `tuned`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.audit.methods.blend import blend
from pipelines.audit.methods.noise import true_class_chances
from pipelines.tables.limits import FEW_CLASSES

# Weights and noise rates are fitted on about this many probabilities; more would change nothing.
FITTED_CELLS = 80_000

# Raters also misjudge borderline cases. That leaves no trace in the data, since it looks just like
# overlapping classes, so these two are fixed: a compromise between planted errors and real raters'.
MISJUDGED_AT_MOST = 0.8
MISJUDGED_POWER = 4
# A class with less than this much of an even share seldom gets a high probability, even where it is right.
RARE = 0.4
ORDER_SHARE = 0.1  # of the first estimate is always kept, so that raising it makes no ties


@dataclass(frozen=True, eq=False)
class Suspicion:
    chance: np.ndarray  # that the label is wrong
    alternative: np.ndarray  # the likeliest class other than the given label
    blended: np.ndarray  # rows x classes: the pooled probabilities


def assess_labels(members: Sequence[np.ndarray], codes: np.ndarray, seed: int) -> Suspicion:
    """`members` holds each model's held-out probabilities."""
    rows, classes = np.arange(len(codes)), members[0].shape[1]
    sample = np.random.default_rng(seed).permutation(rows)[: max(2000, FITTED_CELLS // classes)]
    odds, blended = blend(members, codes, sample)
    chances = true_class_chances(odds, codes, sample)
    slipped = (1 - chances[codes, rows]).clip(0, 1)
    chances[codes, rows] = -1

    commonness = np.bincount(codes, minlength=classes).clip(1) * classes / (RARE * len(codes))
    evened = blended / commonness.clip(max=1)[:, None]
    own, total = evened[codes, rows], evened.sum(axis=0)
    if classes > FEW_CLASSES:  # a right label seldom outweighs hundreds of others together, so take its rival
        evened[codes, rows] = 0
        total = own + evened.max(axis=0)
    doubt = 1 - own / total
    misjudged = MISJUDGED_AT_MOST * doubt**MISJUDGED_POWER
    chance = _raise_to_floors(slipped + (1 - slipped) * misjudged, blended, codes, sample)
    return Suspicion(chance, chances.argmax(axis=0), blended.T)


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
