"""Synthetic rows between neighbours of the same class, from imbalanced-learn's SMOTENC."""

from dataclasses import dataclass

import numpy as np
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, RandomOverSampler

from pipelines.tables.limits import FEW_CLASSES

NEIGHBOURS = 5
MAX_ADDED = 200  # for each class under `tuned`, and the most real rows that they are made from
SYNTHETIC_SHARE = 0.15  # of a class's weight, when it is doubled


@dataclass(frozen=True, eq=False)
class Resampled:
    """The real rows, then the synthetic ones."""

    numbers: np.ndarray
    categories: np.ndarray
    codes: np.ndarray


def balance(numbers: np.ndarray, categories: np.ndarray, codes: np.ndarray, seed: int) -> Resampled:
    """Fill every class up to the size of the largest, as the posture study does."""
    counts = np.bincount(codes)
    return _add_rows(numbers, categories, codes, np.arange(len(codes)), counts.max() - counts, seed)


def enrich(
    numbers: np.ndarray, categories: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[Resampled, np.ndarray]:
    """At most double the smaller classes, and return weights that leave each class's total as it was.

    Full balancing would multiply the wrong labels of a small class and shift every probability towards it.
    Many classes get no new rows: most of them are smaller ones, so the table would double.
    """
    counts, totals = np.bincount(codes), np.bincount(codes, weights)
    added = np.minimum(counts.max() - counts, counts).clip(max=MAX_ADDED * (len(counts) <= FEW_CLASSES))
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    pool = np.concatenate([shuffled[codes[shuffled] == code][:MAX_ADDED] for code in range(len(counts))])
    resampled = _add_rows(numbers, categories, codes, pool, added, seed)
    typical = (totals / counts)[resampled.codes[len(codes) :]]
    combined = np.r_[weights, typical * SYNTHETIC_SHARE / (1 - SYNTHETIC_SHARE)]
    return resampled, combined * (totals / np.bincount(resampled.codes, combined))[resampled.codes]


def _add_rows(
    numbers: np.ndarray,
    categories: np.ndarray,
    codes: np.ndarray,
    pool: np.ndarray,
    added: np.ndarray,
    seed: int,
) -> Resampled:
    """SMOTENC refuses a class of under six rows, so such a class gets fewer neighbours, or copies."""
    width, rows = numbers.shape[1], np.hstack([numbers[pool], categories[pool]])
    sizes = np.bincount(codes[pool], minlength=len(added))
    neighbours = np.where(added > 0, sizes.clip(max=NEIGHBOURS + 1) - 1, -1)
    parts = [(numbers, categories, codes)]
    for count in np.unique(neighbours[neighbours >= 0]):
        wanted = {code: sizes[code] + added[code] for code in np.flatnonzero(neighbours == count)}
        options = {"sampling_strategy": wanted, "random_state": seed}
        if not count:
            sampler = RandomOverSampler(**options)
        elif width and categories.shape[1]:
            sampler = SMOTENC(list(range(width, rows.shape[1])), k_neighbors=int(count), **options)
        else:
            sampler = (SMOTE if width else SMOTEN)(k_neighbors=int(count), **options)
        new, new_codes = (each[len(pool) :] for each in sampler.fit_resample(rows, codes[pool]))
        parts.append((new[:, :width], new[:, width:].astype(categories.dtype), new_codes))
    return Resampled(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
