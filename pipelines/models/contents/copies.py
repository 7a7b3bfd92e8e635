"""Which rows are near-duplicates. Split between training and test, one would vouch for the other's label."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pipelines.inputs.texts.copies import similar_texts
from pipelines.inputs.texts.ngrams import plain
from pipelines.models.identical import identical_rows

LONG_TEXT = 80  # characters. Many patients have "chest pain", but none has another's paragraph.
TEMPLATE_ROWS, TEMPLATE_SHARE = 30, 0.05  # a chain of more rows than both is a template, and no copy


def find_copies(texts: pd.DataFrame, columns: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by near-duplicates."""
    joined = pd.Series([plain(" ".join(cells)) for cells in texts.to_numpy(object)], dtype=object)
    lengths = joined.str.len().to_numpy()
    telling = np.flatnonzero(lengths >= (LONG_TEXT if columns.shape[1] else 1))
    near = telling[similar_texts(joined.iloc[telling].tolist())] if len(telling) else np.empty((0, 2), int)
    patterns = identical_rows(pd.concat([joined, columns], axis=1, ignore_index=True))
    first = np.unique(patterns, return_index=True)[1][patterns]
    same = np.column_stack([np.arange(len(first)), first])[(lengths > 0) | bool(columns.shape[1])]
    sets = _sets(near, len(texts))
    is_copy = np.bincount(sets)[sets] <= max(TEMPLATE_ROWS, TEMPLATE_SHARE * len(sets))
    return _sets(np.vstack([near[is_copy[near[:, 0]]], same]), len(texts))


def _sets(pairs: np.ndarray, rows: int) -> np.ndarray:
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(rows, rows))
    return connected_components(links, directed=False)[1]
