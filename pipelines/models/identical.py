"""Rows with the same features. Split between training and test, a copy would vouch for its twin's label."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

MIN_DISTINCT_ROWS = 25  # with fewer, identical rows are common answers and not copies


def identical_rows(features: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by the rows that have the same value in every feature."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]


def join_identical(groups: np.ndarray | None, patterns: np.ndarray, folds: int) -> np.ndarray | None:
    """Units that hold both a subject's rows and identical rows together, unless folds could not be filled."""
    patterns = pd.factorize(patterns)[0]
    if patterns.max() + 1 == len(patterns) or patterns.max() + 1 < MIN_DISTINCT_ROWS:
        return groups
    rows = np.arange(len(patterns))
    subjects = rows if groups is None else pd.factorize(groups)[0]
    copies = np.bincount(patterns)[patterns] <= len(rows) / folds
    ends = subjects[copies], len(rows) + patterns[copies]
    links = coo_array((np.ones(copies.sum(), bool), ends), shape=(2 * len(rows),) * 2)
    units = connected_components(links, directed=False)[1][subjects]
    fits = np.bincount(units).max() <= max(1.5 * len(rows) / folds, np.bincount(subjects).max())
    return units if fits and len(np.unique(units)) >= folds else groups
