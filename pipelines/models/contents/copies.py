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


def find_copies(
    texts: pd.DataFrame, columns: pd.DataFrame, by_images: np.ndarray | None = None
) -> np.ndarray:
    """A number for each row, shared by near-duplicates. `by_images` pairs rows, if there are images."""
    joined = pd.Series([plain(" ".join(cells)) for cells in texts.to_numpy(object)], dtype=object)
    lengths, has_columns = joined.str.len().to_numpy(), bool(columns.shape[1])
    telling = np.flatnonzero(lengths >= (LONG_TEXT if has_columns or by_images is not None else 1))
    near = same = np.empty((0, 2), int)
    if len(telling):
        near = telling[similar_texts(joined.iloc[telling].tolist())]
    if by_images is None:
        patterns = identical_rows(pd.concat([joined, columns], axis=1, ignore_index=True))
        first = np.unique(patterns, return_index=True)[1][patterns]
        same = np.column_stack([np.arange(len(first)), first])[(lengths > 0) | has_columns]
    else:
        near = np.vstack([near, by_images])
    sets = _sets(near, len(texts))
    is_copy = np.bincount(sets)[sets] <= max(TEMPLATE_ROWS, TEMPLATE_SHARE * len(sets))
    return _sets(np.vstack([near[is_copy[near[:, 0]]], same]), len(texts))


def _sets(pairs: np.ndarray, rows: int) -> np.ndarray:
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(rows, rows))
    return connected_components(links, directed=False)[1]
