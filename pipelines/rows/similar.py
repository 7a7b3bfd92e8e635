"""The rows most like a row. Rows are stored in clusters, of which only the nearest are read."""

import numpy as np

from pipelines.rows.shelf import Shelf

CLUSTER_ROWS = 1500
COMPARED_ROWS = 30_000  # so up to this size every row is compared


def has_points(shelf: Shelf) -> bool:
    return "centres" in shelf.names


def most_similar(shelf: Shelf, row: int, count: int, left_out: np.ndarray) -> np.ndarray:
    """Nearest first, and never the row itself."""
    if not has_points(shelf):
        return np.empty(0, int)
    cluster_of = shelf.numpy("cluster-of-row")
    sizes, own = np.bincount(cluster_of), cluster_of[row]

    def points_of(cluster: int) -> np.ndarray:
        return shelf.numpy(f"points-{cluster}").reshape(sizes[cluster], -1).astype(np.float32)

    point = points_of(own)[np.count_nonzero(cluster_of[:row] == own)]
    remoteness = _squares(shelf.numpy("centres").reshape(len(sizes), -1) - point)
    remoteness[own] = -1
    nearest = np.argsort(remoteness, kind="stable")
    read = np.sort(nearest[: np.searchsorted(np.cumsum(sizes[nearest]), COMPARED_ROWS) + 1])
    rows = np.flatnonzero(np.isin(cluster_of, read))
    rows = rows[np.argsort(cluster_of[rows], kind="stable")]
    distances = np.concatenate([_squares(points_of(cluster) - point) for cluster in read])
    rows = rows[np.lexsort([rows, distances])]
    return rows[(rows != row) & ~np.isin(rows, left_out)][:count]


def _squares(differences: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", differences, differences)
