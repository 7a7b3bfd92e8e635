"""Texts that are nearly the same, found through MinHash signatures in time that grows linearly."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.inputs.texts import ngrams

SHINGLE = (5,)
SLOTS, BAND = 128, 4
OVERLAP = 0.8  # the share of their shingles that two near-duplicates have in common
EMPTY = np.iinfo(np.uint32).max


def similar_texts(texts: Sequence[str]) -> np.ndarray:
    """Pairs of rows, enough to link every set of near-duplicates. `texts` are `plain`."""
    signatures = np.vstack([_signatures(batch) for batch in ngrams.batches(texts)])
    pairs = [np.empty((0, 2), int)]
    for band in np.split(signatures, SLOTS // BAND, axis=1):
        rows = np.flatnonzero((band != EMPTY).any(axis=1))
        keys = pd.util.hash_pandas_object(pd.DataFrame(band[rows]), index=False).to_numpy()
        order = np.argsort(keys, kind="stable")
        follows = np.flatnonzero(keys[order][1:] == keys[order][:-1])
        one, other = rows[order[follows]], rows[order[follows + 1]]
        left, right = signatures[one], signatures[other]
        filled = (left != EMPTY) | (right != EMPTY)
        alike = (filled & (left == right)).sum(axis=1) >= OVERLAP * filled.sum(axis=1)
        pairs.append(np.column_stack([one, other])[alike])
    return np.unique(np.vstack(pairs), axis=0)


def _signatures(texts: Sequence[str]) -> np.ndarray:
    rows, hashes = ngrams.character_hashes(texts, SHINGLE)
    signatures = np.full(len(texts) * SLOTS, EMPTY, np.uint32)
    slots = (hashes >> np.uint64(48)).astype(int) % SLOTS
    np.minimum.at(signatures, rows * SLOTS + slots, (hashes >> np.uint64(16)).astype(np.uint32))
    return signatures.reshape(-1, SLOTS)
