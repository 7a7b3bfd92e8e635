"""The ways in which rows are compared: by the n-grams of a text column, or by a vector for each row.

A view is the same for every fold. `fit` learns its weights from the training rows.
"""

import threading
from dataclasses import dataclass
from typing import Protocol, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from pipelines.inputs.texts import ngrams
from pipelines.labelled import Contents

MOST_COUNTS = 30_000_000  # of words and again of characters, in all: 8 bytes each
COMMON = 1 / 16  # n-grams in more of the rows are multiplied faster as dense columns
BATCH_ROWS, STRIP_COLUMNS = 5000, 250
SHARPNESS = 2.0  # how fast the similarity of vectors falls with their angle

_known: WeakKeyDictionary[Contents, list["View"]] = WeakKeyDictionary()
_making = threading.Lock()  # folds run in threads


class Similarity(Protocol):
    """From 0 to 1. A row without content is like no other."""

    noise: float  # the variance of a label around what similar rows suggest

    def among(self, rows: np.ndarray, columns: int) -> np.ndarray:
        """Of the rows with the first `columns` of them. What lies above the diagonal may be left out."""

    def times(self, weights: np.ndarray) -> np.ndarray:
        """A linear similarity of all rows with all rows, times these weights, without forming it."""


class View(Protocol):
    def fit(self, train: np.ndarray) -> Similarity: ...


def views_of(contents: Contents) -> list[View]:
    with _making:
        if contents not in _known:
            most = MOST_COUNTS // max(1, contents.texts.shape[1])
            texts = [NgramView(column.tolist(), most) for _, column in contents.texts.items()]
            _known[contents] = [*texts, *map(VectorView, contents.vectors)]
        return _known[contents]


@dataclass(frozen=True, eq=False)
class _Counts:
    shared: sparse.csr_array  # n-grams that occur in several rows
    unshared: np.ndarray  # each row's sum of squares of the others, which only make it longer

    @classmethod
    def of(cls, counts: sparse.csr_array) -> Self:
        is_shared = _rows_with(counts, np.arange(counts.shape[0])) > 1
        return cls(counts[:, is_shared], _squared_lengths(counts, (~is_shared).astype(np.float32)))

    def weigh(self, train: np.ndarray) -> "_TfIdf":
        weights = (1 + np.log((1 + len(train)) / (1 + _rows_with(self.shared, train).clip(1)))).astype("f")
        squares = _squared_lengths(self.shared, weights**2)
        squares += self.unshared * np.float32(1 + np.log((1 + len(train)) / 2)) ** 2
        # Words and characters each make up half of the similarity.
        return _TfIdf(self.shared, weights, 1 / np.sqrt(2 * squares.clip(1)))


@dataclass(frozen=True, eq=False)
class _TfIdf:
    counts: sparse.csr_array
    by_column: np.ndarray
    by_row: np.ndarray

    def take(self, rows: np.ndarray) -> sparse.csr_array:
        taken = self.counts[rows]
        taken.data *= self.by_column[taken.indices] * np.repeat(self.by_row[rows], np.diff(taken.indptr))
        return taken

    def times(self, weights: np.ndarray) -> np.ndarray:
        slopes = self.counts.T @ (weights * self.by_row[:, None])
        slopes *= self.by_column[:, None] ** 2
        return self.counts @ slopes * self.by_row[:, None]


class NgramView:
    def __init__(self, texts: list[str], most: int) -> None:
        texts = list(map(ngrams.plain, texts))
        kinds = (ngrams.word_hashes, ngrams.character_hashes)
        self.parts = [_Counts.of(ngrams.count(texts, hashes, most)) for hashes in kinds]

    def fit(self, train: np.ndarray) -> "NgramSimilarity":
        return NgramSimilarity([part.weigh(train) for part in self.parts])


@dataclass(eq=False)
class NgramSimilarity:
    parts: list[_TfIdf]
    noise: float = 3.0

    def among(self, rows: np.ndarray, columns: int) -> np.ndarray:
        weighted = sparse.hstack([part.take(rows) for part in self.parts], format="csr")
        is_common = np.bincount(weighted.indices, minlength=weighted.shape[1]) > COMMON * len(rows)
        common, rare = weighted[:, is_common].toarray(), weighted[:, ~is_common]
        similarity = np.zeros((len(rows), columns), np.float32)
        for start in range(0, columns, STRIP_COLUMNS):
            strip = slice(start, min(start + STRIP_COLUMNS, columns))
            by_rare = (rare[start:] @ rare[strip].T).toarray()
            np.add(common[start:] @ common[strip].T, by_rare, out=similarity[start:, strip])
        return similarity

    def times(self, weights: np.ndarray) -> np.ndarray:
        return np.sum([part.times(weights) for part in self.parts], axis=0)


@dataclass(frozen=True, eq=False)
class VectorView:
    vectors: np.ndarray  # all zero for a row without content

    def fit(self, train: np.ndarray) -> "VectorSimilarity":
        filled = np.asarray(self.vectors.any(axis=1))
        centred = self.vectors - self.vectors[train].sum(axis=0) / np.float32(max(1, filled[train].sum()))
        centred *= (filled / np.linalg.norm(centred, axis=1).clip(1e-4))[:, None]
        return VectorSimilarity(centred, filled)


@dataclass(eq=False)
class VectorSimilarity:
    directions: np.ndarray
    filled: np.ndarray
    noise: float = 1.0

    def among(self, rows: np.ndarray, columns: int) -> np.ndarray:
        directions = self.directions[rows]
        similarity = directions @ directions[:columns].T
        similarity -= 1
        similarity *= SHARPNESS
        np.exp(similarity, out=similarity)
        similarity[~self.filled[rows]] = similarity[:, ~self.filled[rows[:columns]]] = 0
        return similarity

    def times(self, weights: np.ndarray) -> np.ndarray:
        return self.directions @ (self.directions.T @ weights)


def _rows_with(counts: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """In batches, as is the next: a copy of all counts for each fold would fill the memory."""
    found = np.zeros(counts.shape[1], int)
    for start in range(0, len(rows), BATCH_ROWS):
        found += np.bincount(counts[rows[start : start + BATCH_ROWS]].indices, minlength=len(found))
    return found


def _squared_lengths(counts: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    starts = range(0, counts.shape[0], BATCH_ROWS)
    return np.concatenate([counts[start : start + BATCH_ROWS].power(2) @ weights for start in starts])
