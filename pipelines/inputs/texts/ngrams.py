"""Texts as counts of word and character n-grams. Hashing learns nothing, so all folds share the counts.

scikit-learn's HashingVectorizer makes a Python string of each n-gram, which takes ten times as long.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from pipelines.inputs.texts.words import WORD

BITS = 20
WORDS, CHARACTERS = (1, 2), (2, 3, 4, 5)
MOST_CHARACTERS = 20_000  # of one text
BATCH_CHARACTERS = 100_000
SAMPLE_TEXTS = 200
TOKEN = re.compile(rf"{WORD.pattern}|\S")  # punctuation and emoji tell something too
MIXER = np.uint64(0x9E3779B97F4A7C15)

Hashes = tuple[np.ndarray, np.ndarray]  # the row of each n-gram, and its hash


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).casefold().split())


def word_hashes(texts: Sequence[str], sizes: Sequence[int] = WORDS) -> Hashes:
    tokens = [TOKEN.findall(text) for text in texts]
    symbols = pd.util.hash_array(np.array([token for each in tokens for token in each], object))
    return _runs(symbols, list(map(len, tokens)), sizes)


def character_hashes(texts: Sequence[str], sizes: Sequence[int] = CHARACTERS) -> Hashes:
    padded = [f" {text} " if text else "" for text in texts]
    symbols = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32)
    return _runs(symbols.astype(np.uint64), list(map(len, padded)), sizes)


def count(texts: Sequence[str], hashes: Callable[[Sequence[str]], Hashes], most: int) -> sparse.csr_array:
    """One plus the logarithm of each count. `texts` are `plain`.

    Where there would be more than about `most` counts, a random share of all n-grams stands for the rest.
    """
    step = 1 + len(texts) // SAMPLE_TEXTS
    stride = np.uint64(1 + step * sum(len(hashes(batch)[0]) for batch in batches(texts[::step])) // most)
    parts = []
    for batch in batches(texts):
        rows, hashed = hashes(batch)
        cells = rows << BITS | (hashed >> np.uint64(64 - BITS)).astype(int)
        kept = (hashed >> np.uint64(16)) % stride == 0 if stride > 1 else slice(None)
        cells, counts = np.unique(cells[kept], return_counts=True)
        starts = np.searchsorted(cells, np.arange(len(batch) + 1) << BITS).astype(np.int32)
        content = 1 + np.log(counts, dtype=np.float32), (cells % 2**BITS).astype(np.int32), starts
        parts.append(sparse.csr_array(content, (len(batch), 2**BITS)))
    return sparse.vstack(parts, format="csr")


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    numbers = np.cumsum([len(text) + 1 for text in texts]) // BATCH_CHARACTERS
    starts = np.unique(numbers, return_index=True)[1]
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=True):
        yield texts[start:end]


def _runs(symbols: np.ndarray, lengths: list[int], sizes: Sequence[int]) -> Hashes:
    rows = np.repeat(np.arange(len(lengths)), lengths)
    hashed, found = np.zeros(len(symbols), np.uint64), []
    for size in range(1, max(sizes) + 1):
        ends = rows[size - 1 :]
        hashed = (hashed[: len(ends)] + symbols[size - 1 :]) * MIXER
        hashed = (hashed ^ hashed >> np.uint64(29)) * MIXER
        if size in sizes:
            within = ends == rows[: len(ends)]
            found.append((ends[within], hashed[within]))
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])
