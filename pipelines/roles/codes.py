"""A column of whole numbers or words, as the sets of rows that share a value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.roles.clues import ID
from pipelines.roles.words import words_of
from pipelines.tables.numerals import matches
from pipelines.tables.table import Table

LONGEST_CODE = 45
LOOKED_AT = 500
DIAGNOSIS_CODE = r"^\s*[A-Z]\d\d?\.\d\w*\s*$"  # such as M54.5, which many rows may have once each


@dataclass(frozen=True, eq=False)
class Codes:
    table: Table
    name: str
    sizes: np.ndarray  # the rows of each value
    numbers: np.ndarray | None  # the values in order, unless they are words
    words: np.ndarray | None  # otherwise each row's value

    @classmethod
    def of(cls, table: Table, name: str) -> "Codes | None":
        """None for fractions, dates and prose, which name nothing."""
        column = table.column(name)
        if column.kind == "number" and not (column.numbers[:LOOKED_AT] % 1 > 0).any():
            numbers, sizes = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
            return None if (numbers % 1 > 0).any() else cls(table, name, sizes, numbers, None)
        if column.kind not in ("category", "text"):
            return None
        distinct = table.distinct(name)
        if pc.mean(pc.utf8_length(distinct.cells)).as_py() > LONGEST_CODE:
            return None
        cells = pc.utf8_trim_whitespace(distinct.cells).to_pandas()
        words = pd.factorize(cells.mask(cells == ""))[0][distinct.indices]
        return cls(table, name, np.bincount(words[words >= 0]), None, words)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each row's value as an index into `sizes`, or -1."""
        if self.numbers is None:
            assert self.words is not None
            return self.words
        cells = self.table.column(self.name).numbers
        return np.where(np.isnan(cells), -1, np.searchsorted(self.numbers, cells))

    @cached_property
    def filled(self) -> int:
        return int(self.sizes.sum())

    @property
    def repeats(self) -> int:
        return self.filled - len(self.sizes)

    @property
    def company(self) -> float:
        """How many rows have the value of the average row."""
        return float(self.sizes @ self.sizes / self.filled)

    @property
    def has_id_name(self) -> bool:
        return bool(ID.fullmatch(words_of(self.name))) or self.table.about(self.name).is_record

    @cached_property
    def is_written_as_code(self) -> bool:
        """Such as `P017` or `0017`."""
        head = self.table.frame(range(min(LOOKED_AT, len(self.table))), [self.name])[self.name].str.strip()
        if self.numbers is not None:
            return bool(head.str.match(r"0\d+$").sum() > 1)
        cells = self.table.distinct(self.name).cells[:LOOKED_AT]
        coded = matches(cells, r"^\s*(\pL+\.? )?\S*\d\S*\s*$")
        return bool((coded & ~matches(cells, DIAGNOSIS_CODE)).mean() > 0.9)

    @cached_property
    def is_in_order(self) -> bool:
        """Whether the numbers first appear in rising, or falling, order."""
        rising = np.diff(pd.unique(self.rows[self.rows >= 0])) > 0
        return self.numbers is not None and abs(rising.mean() - 0.5) >= 0.45

    @property
    def is_in_blocks(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.rows[self.rows >= 0])) < 1.1 * len(self.sizes))

    @property
    def is_regular(self) -> bool:
        """Whether the values have far more equal numbers of rows than chance would deal them."""
        return bool(self.sizes.mean() >= 1.8 and self.sizes.var() < 0.1 * self.sizes.mean())

    @cached_property
    def is_flat(self) -> bool:
        """Codes fill their range evenly, where measurements thin out towards its ends."""
        assert self.numbers is not None
        count = len(self.numbers)
        places = (self.numbers - self.numbers[0]) / (np.ptp(self.numbers) or 1)
        below = (np.cumsum(self.sizes) - self.sizes / 2) / self.filled
        if count < 3 or np.abs(places - below).max() > 0.02 + 1.7 / np.sqrt(count):
            return False
        # How much likelier the numbers are under a uniform distribution than under a normal one.
        spread = np.sqrt(np.cov(places, fweights=self.sizes, ddof=0) * 2 * np.pi * np.e)
        return bool(count * np.log(spread * (count - 1) / (count + 1)) > 3)

    @property
    def has_fixed_width(self) -> bool:
        """As record numbers have: many digits, as many in each, and more than a measurement would need."""
        if self.numbers is None or self.numbers[0] < 10_000:
            return False
        least, most = self.numbers[[0, -1]]
        digits = len(f"{least:.0f}")
        if most >= 10**digits:
            return False
        return bool(
            digits > 7 or (digits > 6 and self.is_flat) or (most > 6 * least and (digits > 5 or self.is_flat))
        )
