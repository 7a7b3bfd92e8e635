"""Rows that repeat another's measurements, as a subject's visits do where no column names the subject.

Being close is not enough, as dense data are close everywhere. Near-copies are far closer to each other than
to the next row, and the table has many more such sets than chance would give it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

FINE = 15  # different values; a column with fewer, such as the visit's number, may differ among copies
FEWEST_ROWS = 24
MOST_COLUMNS = 12
MOST_COPIES = 30  # of a row, unless they are exact in the fine columns
PROBES = 400
GAPS = (0.5, 0.25, 0.1, 0.65)  # the distance among copies, as a share of that to the next row
LEAST_SHARE = 0.03  # of rows with a near-copy


@dataclass(frozen=True, eq=False)
class NearCopies:
    points: np.ndarray  # the different ones among the rows
    point_of: np.ndarray  # for each row
    gap: float = 0  # nought if rows have only to agree exactly in the columns of `points`
    reach: float = 0  # no row that is farther away matters
    copies: int = 0  # the most that a row has

    def units(self) -> np.ndarray:
        """A number for each row, shared by near-copies."""
        if not self.gap:
            return self.point_of
        distances, neighbours = _neighbours(self.points, self.points, self.copies, self.reach)
        ratios = _ratios(distances.clip(max=self.reach))
        copies = np.where(ratios.min(axis=1) < self.gap, ratios.argmin(axis=1) + 1, 0)
        rows, places = np.nonzero(np.arange(ratios.shape[1]) < copies[:, None])
        links = coo_array((np.ones(len(rows), bool), (rows, neighbours[rows, places])), (len(copies),) * 2)
        units = connected_components(links, directed=False)[1]
        chained = np.bincount(units)[units] > 3 * (self.copies + 1)
        return np.where(chained, len(units) + np.arange(len(units)), units)[self.point_of]


def find_near_copies(numbers: Iterable[np.ndarray]) -> NearCopies | None:
    """`numbers` are the numeric features. Rows that are alike in all of them are left to `identical`."""
    columns = list(numbers)
    if not columns or (rows := len(columns[0])) < FEWEST_ROWS:
        return None
    sample = np.random.default_rng(0).permutation(rows)[:5000]
    variety = np.array([len(pd.unique(column[sample])) for column in columns])
    finest = [n for n in np.argsort(-variety, kind="stable")[:MOST_COLUMNS] if variety[n] >= FINE]
    if len(finest) < 2:
        return None
    points = np.column_stack([_scaled(columns[n], sample) for n in finest])
    # Rows that are mostly empty agree for want of values.
    sparse = sum(np.isnan(columns[n]).astype(int) for n in finest) > len(finest) / 3
    points[sparse] = np.random.default_rng(0).normal(size=(np.count_nonzero(sparse), len(finest)))
    hashes = np.array([pd.util.hash_array(column + 0) for column in points.T])
    hashes *= 2 * np.arange(len(hashes), dtype=np.uint64)[:, None] + 1
    whole = hashes.sum(axis=0)
    point_of = pd.factorize(whole)[0]
    if _repeat_beyond_chance(hashes, whole, columns):
        return NearCopies(points, point_of)
    # One fine column may differ as well, such as the day of the visit.
    for left_out in range(len(hashes) if len(hashes) > 2 else 0):
        rest = whole - hashes[left_out]
        if _repeat_beyond_chance(np.delete(hashes, left_out, axis=0), rest, columns):
            return NearCopies(points, pd.factorize(rest)[0])
    points = points[np.unique(point_of, return_index=True)[1]]
    fractional = np.array([(columns[n][sample] % 1 > 0).any() for n in finest])
    if (found := _close_sets(points, point_of)) or fractional.all():
        return found
    return _close_sets(points[:, fractional], point_of)


def _close_sets(points: np.ndarray, point_of: np.ndarray) -> NearCopies | None:
    if points.shape[1] < 3 or len(points) < FEWEST_ROWS:
        return None
    probes = points[np.random.default_rng(0).permutation(len(points))[:PROBES]]
    distances = _neighbours(points, probes, min(MOST_COPIES, len(points) // 10))[0]
    ratios = _ratios(distances)
    least, places = ratios.min(axis=1), ratios.argmin(axis=1)
    for gap in GAPS:
        apart, borderline = least < gap, (gap <= least) & (least < min(1.5 * gap, 0.8))
        if apart.sum() >= max(LEAST_SHARE * len(least), 3 * borderline.sum() + 10):
            width = np.quantile(distances[np.arange(len(least)), places][apart], 0.95)
            return NearCopies(points, point_of, gap, 1.5 * width / gap, places[apart].max() + 1)
    return None


def _repeat_beyond_chance(hashes: np.ndarray, keys: np.ndarray, columns: list[np.ndarray]) -> bool:
    """Whether many rows agree in these columns although they differ in another."""
    rows = np.flatnonzero(keys % np.uint64(1 + len(keys) // 5000) == 0)  # equal rows are sampled together
    sets = pd.factorize(keys[rows])[0]
    sizes = np.bincount(sets)
    if len(sizes) < FEWEST_ROWS / 2 or len(rows) - len(sizes) < max(10, LEAST_SHARE * len(rows)):
        return False
    if sizes.max() > len(keys) / 10:
        return False
    first = rows[np.unique(sets, return_index=True)[1]][sets]
    differ = np.zeros(len(rows), bool)
    for column in columns:
        differ |= np.nan_to_num(column[rows]) != np.nan_to_num(column[first])
    if differ.sum() < max(10, LEAST_SHARE * len(rows)):
        return False
    # Where rows agree by chance, far more agree once any one column is overlooked. Copies gain little.
    repeats = len(keys) - len(pd.unique(keys))
    overlooking = [len(keys) - len(pd.unique(keys - column)) for column in hashes]
    left = len(keys) - repeats
    return bool(np.median(overlooking) - repeats < 0.2 * min(repeats, left))


def _scaled(column: np.ndarray, sample: np.ndarray) -> np.ndarray:
    low, middle, high = np.nanquantile(column[sample], [0.1, 0.5, 0.9])
    return np.arcsinh(np.nan_to_num(column - middle) / (high - low or np.nanstd(column[sample])))


def _neighbours(
    points: np.ndarray, asked: np.ndarray, copies: int, reach: float = np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """Enough of each one's nearest other points to see beyond so many copies."""
    from scipy.spatial import KDTree  # slow to import, and a table of categories does without

    tree = KDTree(points, leafsize=32, balanced_tree=False)
    distances, neighbours = tree.query(asked, copies + 2, eps=1, distance_upper_bound=reach)
    return distances[:, 1:], neighbours[:, 1:]


def _ratios(distances: np.ndarray) -> np.ndarray:
    return (distances[:, :-1] + 1e-12) / (distances[:, 1:] + 1e-12)
