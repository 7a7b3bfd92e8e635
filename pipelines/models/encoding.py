"""From the feature matrix to a model's input, with everything learned from training rows.

There are two steps because SMOTENC works between them: `scale` gives complete numbers and category
codes, and `expand` turns the codes into indicator columns.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

MISSING = -1  # the category code of an empty cell
MAX_LEVELS = 300  # over all columns; the rarer categories of a column share the all-zero pattern
MIN_LEVELS = 20  # for each column
MIN_LEVEL_ROWS = 3
KNOT_QUANTILES = np.r_[0.001, 0.005, np.linspace(0.02, 0.98, 25), 0.995, 0.999]
SAMPLE_ROWS = 10_000
FARTHEST = 1e6  # in standard deviations; single precision must still hold its square


@dataclass(frozen=True, eq=False)
class Encoding:
    is_categorical: np.ndarray
    medians: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    knots: np.ndarray  # numeric columns x (from, to) x knots; without knots, numbers are only standardised
    gappy: np.ndarray  # numeric columns whose being empty is a category of its own
    levels: np.ndarray  # (column of the codes, code) of each indicator

    def scale(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = matrix[:, ~self.is_categorical]
        empty = np.isnan(numbers)
        numbers = (np.where(empty, self.medians, numbers) - self.centres) / self.spreads
        for column, (before, after) in enumerate(self.knots):
            numbers[:, column] = np.interp(numbers[:, column], before, after)
        return numbers, _category_codes(matrix, self.is_categorical, empty[:, self.gappy])

    def expand(self, numbers: np.ndarray, categories: np.ndarray) -> np.ndarray:
        indicators = categories[:, self.levels[:, 0]] == self.levels[:, 1]
        return np.concatenate([numbers.clip(-FARTHEST, FARTHEST), indicators], axis=1, dtype=np.float32)

    def transform(self, matrix: np.ndarray) -> np.ndarray:
        return self.expand(*self.scale(matrix))


def standard_encoding(matrix: np.ndarray, is_categorical: np.ndarray) -> Encoding:
    """Median imputation, standard scores and one-hot categories, as in the posture study."""
    numbers = matrix[:, ~is_categorical]
    no_gaps = np.zeros(numbers.shape[1], bool)
    categories = _category_codes(matrix, is_categorical, np.isnan(numbers)[:, no_gaps])
    levels = _levels(categories, most=len(matrix), min_rows=1)
    return Encoding(is_categorical, *_moments(numbers), np.empty((0, 2, 0)), no_gaps, levels)


def robust_encoding(matrix: np.ndarray, is_categorical: np.ndarray) -> Encoding:
    """Numbers go halfway to their normal scores, which tames outliers and skew but keeps gaps visible."""
    if len(matrix) > SAMPLE_ROWS:
        matrix = matrix[np.random.default_rng(0).choice(len(matrix), SAMPLE_ROWS, replace=False)]
    numbers = matrix[:, ~is_categorical]
    medians, empty = _medians(numbers), np.isnan(numbers)
    ordered = np.sort(np.where(empty, 0, numbers - medians).T)
    knots = np.array([_knots(column) for column in ordered]).reshape(-1, 2, len(KNOT_QUANTILES))
    gappy = empty.sum(axis=0) >= MIN_LEVEL_ROWS
    categories = _category_codes(matrix, is_categorical, empty[:, gappy])
    most = max(MIN_LEVELS, MAX_LEVELS // max(1, int(is_categorical.sum())))
    levels = _levels(categories, most, MIN_LEVEL_ROWS)
    return Encoding(is_categorical, medians, medians, np.ones_like(medians), knots, gappy, levels)


def _medians(numbers: np.ndarray) -> np.ndarray:
    empty = np.isnan(numbers)
    medians = np.median(np.where(empty, 0, numbers), axis=0)
    for column in np.flatnonzero(empty.any(axis=0) & ~empty.all(axis=0)):
        medians[column] = np.nanmedian(numbers[:, column])
    return medians


def _moments(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    medians = _medians(numbers)
    filled = np.asfortranarray(np.where(np.isnan(numbers), medians, numbers))
    # Dividing by a power of two changes no digit, and keeps the squares of extreme values finite.
    units = np.ldexp(1.0, np.frexp(np.abs(filled).max(axis=0))[1] - 1)
    filled = filled / units
    centres = filled.mean(axis=0)
    deviations = filled - centres
    # Summed as scikit-learn's StandardScaler does: the last bit decides ties between SMOTE's neighbours.
    squares = (deviations**2).sum(axis=0) - deviations.sum(axis=0) ** 2 / len(filled)
    spreads = np.sqrt(squares.clip(0) / len(filled))
    return medians, centres * units, np.where(np.ptp(filled, axis=0) > 0, spreads * units, 1)


def _knots(ordered: np.ndarray) -> np.ndarray:
    before = ordered[(KNOT_QUANTILES * len(ordered)).astype(int)]
    ranks = (np.searchsorted(ordered, before, "left") + np.searchsorted(ordered, before, "right")) / 2
    weights = np.gradient(KNOT_QUANTILES)

    def standardise(values: np.ndarray) -> np.ndarray:
        values = values - np.average(values, weights=weights)
        return values / (np.sqrt(np.average(values**2, weights=weights)) + 1e-12)

    if before[0] == before[-1]:
        return np.array([before, np.zeros_like(before)])
    # Distances are judged by the bulk of the column, so that an absurd value cannot squash all the others.
    low, middle, high = before[[3, len(before) // 2, -4]]
    width = (high - low) or (before[-1] - before[0])
    compressed = standardise(np.arcsinh((before - middle) / width).clip(-4, 4))
    return np.array([before, standardise(compressed + standardise(ndtri(ranks / len(ordered))))])


def _category_codes(matrix: np.ndarray, is_categorical: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    codes = matrix[:, is_categorical]
    return np.hstack([np.where(np.isnan(codes), MISSING, codes).astype(np.int32), gaps])


def _levels(categories: np.ndarray, most: int, min_rows: int) -> np.ndarray:
    levels = []
    for column, codes in enumerate(categories.T):
        seen, counts = np.unique(codes, return_counts=True)
        common = np.sort(np.argsort(-counts, kind="stable")[:most])
        kept = seen[1:] if len(seen) == 2 else seen[common[counts[common] >= min(min_rows, counts.max())]]
        levels += [(column, code) for code in kept]
    return np.array(levels, np.int32).reshape(-1, 2)
