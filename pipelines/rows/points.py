"""Each row as a point, near those with similar features. Labels play no part."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from pipelines.inputs.kind import InputKind
from pipelines.inputs.texts import ngrams
from pipelines.models.columns import Columns
from pipelines.models.encoding import robust_encoding
from pipelines.rows.shelf import Entry
from pipelines.rows.similar import CLUSTER_ROWS, COMPARED_ROWS

MOST_DIMENSIONS = 96  # of each part
FITTED_ROWS, BATCH_ROWS = 5000, 50_000
MOST_WORDS = 30_000_000


def points_of(
    features: pd.DataFrame, kind: InputKind, texts: Sequence[pd.Series], vectors: Sequence[np.ndarray]
) -> np.ndarray | None:
    """The columns together weigh as much as each text, and as the images. None without any of them."""
    parts = [_of_columns(features, kind)] if features.shape[1] else []
    parts += [_of_text(each) for each in texts]
    parts += map(_of_vectors, vectors)
    spreads = [np.sqrt(part.var(axis=0).sum()) for part in parts]
    scaled = [part / spread for part, spread in zip(parts, spreads, strict=True) if spread > 1e-6]
    return np.hstack(scaled, dtype=np.float32) if scaled else None


def point_entries(points: np.ndarray) -> Iterator[Entry]:
    labels = np.zeros(len(points), int)
    if len(points) > COMPARED_ROWS:
        means = MiniBatchKMeans(len(points) // CLUSTER_ROWS, n_init=1, max_iter=10, random_state=0)
        labels = means.fit(_sample(points, 10 * FITTED_ROWS)).predict(points)
    # Rows that are all alike end in one cluster, which is cut up so that it need not be read whole.
    clusters = [
        piece
        for rows in pd.Series(labels).groupby(labels).indices.values()
        for piece in np.array_split(rows, 1 + len(rows) // (4 * CLUSTER_ROWS))
    ]
    cluster_of = np.empty(len(points), np.int16)
    for number, rows in enumerate(clusters):
        cluster_of[rows] = number
        yield f"points-{number}", points[rows].astype(np.float16)
    yield "cluster-of-row", cluster_of
    yield "centres", np.array([points[rows].mean(axis=0) for rows in clusters])


def _of_columns(features: pd.DataFrame, kind: InputKind) -> np.ndarray:
    # The kind's defaults, since a run's own encoder may be fitted on datasets that are gone.
    if encoder := type(kind)().fit(features):
        features = encoder.transform(features)
    columns = Columns.of(features)
    matrix = columns.to_matrix(features)
    encoding = robust_encoding(matrix, columns.is_categorical)
    fitted = encoding.transform(_sample(matrix, FITTED_ROWS))
    batches = (matrix[start : start + BATCH_ROWS] for start in range(0, len(matrix), BATCH_ROWS))
    if fitted.shape[1] <= MOST_DIMENSIONS:
        return np.vstack([encoding.transform(batch) for batch in batches])
    axes = _axes(fitted - fitted.mean(axis=0))
    return np.vstack([encoding.transform(batch) @ axes for batch in batches])


def _of_text(texts: pd.Series) -> np.ndarray:
    counts = ngrams.count(list(map(ngrams.plain, texts)), ngrams.word_hashes, MOST_WORDS)
    shared = np.bincount(_sample(counts, FITTED_ROWS).nonzero()[1], minlength=counts.shape[1]) > 1
    if not shared.any():
        return np.zeros((len(texts), 1))
    weighted = TfidfTransformer().fit_transform(counts[:, shared])
    return normalize(weighted @ _axes(_sample(weighted, FITTED_ROWS)))


def _of_vectors(vectors: np.ndarray) -> np.ndarray:
    vectors = normalize(vectors)
    fitted = _sample(vectors, FITTED_ROWS)
    return vectors @ _axes(fitted - fitted.mean(axis=0))


def _axes(rows: np.ndarray | sparse.csr_array) -> np.ndarray:
    """The directions in which the rows differ most."""
    return randomized_svd(rows, min(MOST_DIMENSIONS, *rows.shape), n_iter=2, random_state=0)[2].T


def _sample(rows: np.ndarray | sparse.csr_array, most: int) -> np.ndarray | sparse.csr_array:
    return rows[np.random.default_rng(0).permutation(rows.shape[0])[:most]]
