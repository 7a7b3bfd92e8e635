"""Rules that an expert could follow from one thing that they see to a given label.

A rule's strength is the share that it removes of the errors of always guessing the commoner answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

BEYOND_CHANCE = 22  # a G statistic, p < 0.00001: many rules are tried on many columns
PURE = 0.98
RECODED = 0.9
FEWEST_RECODED_ROWS = 10


@dataclass(frozen=True, eq=False)
class Given:
    """The labelled rows of one label column."""

    classes: tuple[str, ...]
    codes: np.ndarray
    subjects: np.ndarray  # a row without a subject is one of its own

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.classes))


@dataclass(frozen=True, eq=False)
class Rule:
    """Says that the `picked` rows are those of a class, or of some classes: the `members`."""

    picked: np.ndarray
    members: np.ndarray

    @property
    def hits(self) -> np.ndarray:
        return self.picked & self.members

    @property
    def strength(self) -> float:
        guessing = min(self.members.sum(), (~self.members).sum())
        return float(1 - (self.picked != self.members).sum() / guessing) if guessing else 0

    @property
    def coverage(self) -> float:
        return float(self.hits.sum() / max(1, self.members.sum()))

    @property
    def is_pure(self) -> bool:
        """Nearly all the picked rows are members, and not merely because nearly all rows are."""
        strays = self.picked.sum() - self.hits.sum()
        return bool(strays <= 2 * (1 - PURE) * min(0.5, 1 - self.members.mean()) * self.picked.sum())

    @property
    def surprise(self) -> float:
        return float(surprise(self.hits.sum(), self.picked.sum(), self.members.sum(), len(self.members)))


def surprise(hits: np.ndarray, picked: np.ndarray, members: np.ndarray, rows: int) -> np.ndarray:
    """The G statistic of each two-by-two table, or 0 where there are fewer hits than chance gives."""

    def term(*counts: np.ndarray | int) -> np.ndarray:
        return np.asarray(sum(count * np.log(np.maximum(count, 1)) for count in counts))

    cells = term(hits, picked - hits, members - hits, rows - picked - members + hits, rows)
    margins = term(picked, rows - picked, members, rows - members)
    return np.where(hits * rows > picked * members, 2 * (cells - margins), 0)


def crosstab(keys: np.ndarray, given: Given) -> np.ndarray:
    classes = len(given.classes)
    return np.bincount(keys * classes + given.codes, minlength=(keys.max() + 1) * classes).reshape(
        -1, classes
    )


def lookups(keys: np.ndarray, given: Given, *, only_pure: bool = False) -> Iterator[Rule]:
    """For each class, the rows whose key goes with it in other subjects: a unique key tells nothing."""
    pairs = pd.factorize(keys * (given.subjects.max() + 1) + given.subjects)[0]
    others = crosstab(keys, given)[keys] - crosstab(pairs, given)[pairs]
    totals = others.sum(axis=1)
    for code, size in enumerate(given.sizes):
        votes = others[:, code]
        if only_pure:
            picked = (votes >= PURE * totals) & (totals >= FEWEST_RECODED_ROWS)
        else:
            picked = (2 * votes > totals) | ((2 * votes == totals) & (2 * size > len(keys)))
        yield Rule(picked, given.codes == code)


def ranges(numbers: np.ndarray, given: Given) -> Iterator[Rule]:
    """For each class, the range of values that fits it best, and the best range to be outside of."""
    known = ~np.isnan(numbers)
    places = np.unique(np.where(known, numbers, np.inf), return_inverse=True)[1]
    counts = crosstab(places, given)
    gains = 2 * counts - counts.sum(axis=1, keepdims=True)
    for code in range(len(given.classes)):
        for sign in (1, -1) if 2 * given.sizes[code] > len(numbers) else (1,):
            totals = np.r_[0, np.cumsum(sign * gains[:, code])]
            end = int((totals - np.minimum.accumulate(totals)).argmax())
            inside = (places >= totals[: end + 1].argmin()) & (places < end)
            yield Rule(inside if sign == 1 else ~inside, given.codes == code)


def recoding(keys: np.ndarray, given: Given) -> Rule | None:
    """Where the class fixes the key, as when five grades have been grouped into benign and malignant."""
    counts = crosstab(keys, given)
    guessing = len(keys) - counts.sum(axis=1).max()
    if guessing < FEWEST_RECODED_ROWS or len(keys) - counts.max(axis=0).sum() > (1 - RECODED) * guessing:
        return None
    usual = counts.argmax(axis=0)[given.codes]
    key = np.bincount(usual).argmax()
    return Rule(keys == key, usual == key)
