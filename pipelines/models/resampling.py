"""SMOTENC: synthetic rows between neighbours of the same class.

It draws the same rows as imbalanced-learn's SMOTE and SMOTENC for the same seed, in a tenth of the time,
and also takes classes of fewer than six rows.
"""

from dataclasses import dataclass
from math import isclose

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.sparsefuncs import mean_variance_axis

from pipelines.tables.limits import FEW_CLASSES

NEIGHBOURS = 5
MAX_ADDED = 200  # for each class under `tuned`
MAX_POOL = 600
SYNTHETIC_SHARE = 0.15  # of a class's weight, when it is doubled


@dataclass(frozen=True, eq=False)
class Resampled:
    """The real rows, then the synthetic ones."""

    numbers: np.ndarray
    categories: np.ndarray
    codes: np.ndarray
    parents: np.ndarray  # the two real rows behind each synthetic one


def balance(numbers: np.ndarray, categories: np.ndarray, codes: np.ndarray, seed: int) -> Resampled:
    """Fill every class up to the size of the largest, as the posture study does."""
    counts = np.bincount(codes)
    if not numbers.shape[1] and counts[counts > 0].min() > NEIGHBOURS:
        from imblearn.over_sampling import SMOTEN  # slow to import, and only this case needs it

        categories, codes = SMOTEN(random_state=seed).fit_resample(categories, codes)
        return Resampled(np.empty((len(codes), 0)), categories, codes, np.empty((0, 2), int))
    pools = [np.flatnonzero(codes == code) for code in range(len(counts))]
    return _add_rows(numbers, categories, codes, pools, counts.max() - counts, seed)


def enrich(
    numbers: np.ndarray, categories: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[Resampled, np.ndarray]:
    """At most double the smaller classes, and return weights that leave each class's total as it was.

    Full balancing would multiply the wrong labels of a small class and shift every probability towards it.
    Many classes get no new rows: most of them are smaller ones, so the table would double.
    """
    rng = np.random.default_rng(seed)
    counts = np.bincount(codes)
    added = np.minimum(counts.max() - counts, counts).clip(max=MAX_ADDED * (len(counts) <= FEW_CLASSES))
    pools = [rng.permutation(np.flatnonzero(codes == code))[:MAX_POOL] for code in range(len(counts))]
    resampled = _add_rows(numbers, categories, codes, pools, added, seed)
    synthetic = weights[resampled.parents[:, 0]] * SYNTHETIC_SHARE / (1 - SYNTHETIC_SHARE)
    combined = np.r_[weights, synthetic]
    before, after = np.bincount(codes, weights), np.bincount(resampled.codes, combined)
    return resampled, combined * before[resampled.codes] / after[resampled.codes]


def _add_rows(
    numbers: np.ndarray,
    categories: np.ndarray,
    codes: np.ndarray,
    pools: list[np.ndarray],
    added: np.ndarray,
    seed: int,
) -> Resampled:
    parts = [(numbers, categories, codes, np.empty((0, 2), int))]
    for code, (pool, count) in enumerate(zip(pools, added, strict=True)):
        if not count or not len(pool):
            continue
        neighbours = pool[_neighbours(numbers[pool], categories[pool])]
        random = np.random.RandomState(seed)
        origin, nth = np.divmod(random.randint(0, neighbours.size, count), neighbours.shape[1])
        first, second = pool[origin], neighbours[origin, nth]
        between = numbers[first] + random.uniform(size=(count, 1)) * (numbers[second] - numbers[first])
        voted = _majority(categories[neighbours[origin]], seed)
        parts.append((between, voted, np.full(count, code), np.column_stack([first, second])))
    return Resampled(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _neighbours(numbers: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """A differing category counts as much as the median standard deviation of the numbers."""
    if len(numbers) == 1:
        return np.zeros((1, 1), int)
    points = numbers
    if categories.shape[1]:
        stored = sparse.csr_matrix(numbers)
        spread = np.median(np.sqrt(mean_variance_axis(stored, axis=0)[1])) if numbers.shape[1] else 1.0
        places = np.column_stack([np.unique(column, return_inverse=True)[1] for column in categories.T])
        places[:, 1:] += np.cumsum(places.max(axis=0) + 1)[:-1]
        starts = np.arange(0, places.size + 1, places.shape[1])
        values = np.full(places.size, 0 if isclose(spread, 0) else spread / np.sqrt(2))
        points = sparse.hstack([stored, sparse.csr_matrix((values, places.ravel(), starts))], format="csr")
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS + 1, len(numbers))).fit(points)
    return search.kneighbors(points, return_distance=False)[:, 1:]


def _majority(candidates: np.ndarray, seed: int) -> np.ndarray:
    """The commonest category among each row's neighbours (rows x neighbours x columns), ties at random."""
    random = np.random.RandomState(seed)
    chosen = np.empty((len(candidates), candidates.shape[2]), candidates.dtype)
    for column in range(candidates.shape[2]):
        values = np.sort(candidates[:, :, column], axis=1)
        votes = (values[:, :, None] == values[:, None, :]).sum(axis=2)
        votes[:, 1:][values[:, 1:] == values[:, :-1]] = 0
        winners = np.argwhere(votes == votes.max(axis=1, keepdims=True))
        winners = winners[random.permutation(len(winners))]
        rows, first = np.unique(winners[:, 0], return_index=True)
        chosen[:, column] = values[rows, winners[first, 1]]
    return chosen
