"""A table as it was typed, with enough about its file to write it back."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.tables.columns import Column, Notation, read_column
from pipelines.tables.dictionary.record import Dictionary, Field
from pipelines.tables.grid import Origin, as_text, take_rows
from pipelines.tables.options import ReadOptions
from pipelines.tables.spellings import Distinct, find_name, fold, fold_truth, some, tidy

SAMPLE_CELLS = 300_000
UNDESCRIBED = Field()


@dataclass(frozen=True)
class SkippedLine:
    line: int
    reason: str
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    cells: pa.Table  # the data rows: text as typed, or numbers where the source stores them
    header: list[str]  # as typed; blank where a column has no name
    header_line: int | None
    lines: np.ndarray  # the line of the file on which each data row starts
    skipped: list[SkippedLine]
    origin: Origin
    options: ReadOptions
    decimal: str | None  # None if the file does not show it
    dictionary: Dictionary = field(default_factory=Dictionary)
    _columns: dict[str, Column] = field(default_factory=dict, init=False, repr=False)
    _distinct: dict[str, Distinct] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def positions(self) -> dict[str, int]:
        """A unique name for every column that has a heading or content."""
        headings = [tidy(heading) for heading in self.header]
        positions: dict[str, int] = {}
        for position, heading in enumerate(headings):
            if (
                heading
                or pc.any(pc.match_substring_regex(as_text(self.cells.column(position)), r"\S")).as_py()
            ):
                name = base = heading or f"column_{position + 1}"
                repeats = count(2)
                while name in positions or (name != heading and name in headings):
                    name = f"{base} ({next(repeats)})"
                positions[name] = position
        return positions

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    def find(self, name: str) -> str:
        """The column that the user means, or an error with the nearest name."""
        try:
            return find_name(str(name), self.names, "column")
        except InputError as error:
            if self.is_encoding_guessed and not "".join(self.names).isascii():
                hint = "If the names look garbled, name the file's encoding."
                raise InputError(f"{error.text} {hint}", "encoding") from None
            if len(self.origin.sheets) > 1 and not self.options.sheet:
                hint = f"This is sheet {self.origin.sheet!r} of {some(self.origin.sheets)}."
                raise InputError(f"{error.text} {hint}", "sheet") from None
            raise

    @property
    def is_encoding_guessed(self) -> bool:
        return self.origin.encoding == "cp1252" and not self.options.encoding

    def place(self, row: int) -> str:
        return f"{'line' if self.origin.format in ('text', 'ARFF') else 'row'} {self.lines[row]}"

    def heading(self, name: str) -> str:
        """As typed, so it may be blank or another column's too."""
        return self.header[self.positions[name]]

    def about(self, name: str) -> Field:
        return self.dictionary.fields.get(name, UNDESCRIBED)

    def typed(self, name: str) -> pa.ChunkedArray:
        """As the file has them, which is how they are written back."""
        return as_text(self.cells.column(self.positions[name]))

    def strings(self, name: str) -> pa.ChunkedArray:
        """With the dictionary's words in place of codes, as everything but an export reads them."""
        return self._in_words(name, self.typed(name))

    def _in_words(self, name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        choices = self.about(name).choices
        if not len(cells) or all(code == words for code, words in choices.items()):
            return cells
        known = {key(code): words for key in (fold_truth, fold) for code, words in choices.items()} | choices
        missing, distinct = set(map(fold, self.options.missing)), Distinct.of(cells)
        words = [
            cell if fold(cell) in missing else known.get(cell) or known.get(fold_truth(cell), cell)
            for cell in distinct.cells.to_pylist()
        ]
        return pa.chunked_array([pa.array(words, pa.string()).take(distinct.indices)])

    def text(self, name: str) -> pd.Series:
        return self.strings(name).to_pandas().rename(name)

    def frame(self, rows: Sequence[int] | np.ndarray, names: Sequence[str]) -> pd.DataFrame:
        """Some of the `strings`, indexed by row."""
        rows = np.asarray(rows, np.int64)
        taken = take_rows(self.cells.select([self.positions[name] for name in names]), rows)
        return pd.DataFrame(
            {
                name: self._in_words(name, as_text(cells)).to_pylist()
                for name, cells in zip(names, taken.columns, strict=True)
            },
            index=rows,
            dtype="str",
        )

    def sampled_rows(self) -> np.ndarray:
        size = min(len(self), SAMPLE_CELLS // self.cells.num_columns)
        return np.sort(np.random.default_rng(0).choice(len(self), size, replace=False))

    def sample(self) -> "Table":
        """Rows from all over the table, few enough for a page to work with. Every column keeps its name."""
        if len(rows := self.sampled_rows()) == len(self):
            return self
        names = {position: name for name, position in self.positions.items()}
        header = [names.get(position, "") for position in range(len(self.header))]
        return replace(
            self, cells=take_rows(self.cells, rows), lines=self.lines[rows], header=header, skipped=[]
        )

    def read_columns(self, names: Sequence[str]) -> None:
        """Ahead of need and side by side, which Arrow allows by releasing the interpreter's lock."""
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            list(threads.map(self.column, names))

    def distinct(self, name: str) -> Distinct:
        if name not in self._distinct:
            self._distinct[name] = Distinct.of(self.strings(name))
        return self._distinct[name]

    def column(self, name: str) -> Column:
        if name not in self._columns:
            position = self.positions[name]
            notation = Notation(
                self.options.decimal,
                self.decimal,
                point_is_usual=self.origin.point_is_usual,
                point_is_certain=position in self.origin.number_columns,
            )
            cells = self.cells.column(position)
            about = self.about(name)

            def distinct() -> Distinct:  # codes keep their numbers, for whoever wants a scale read as one
                return Distinct.of(self.typed(name)) if about.choices else self.distinct(name)

            column = read_column(name, cells, distinct, notation, self.options.missing, about.kind)
            if position in self.origin.category_columns:
                column = replace(column, kind="category")
            if position in self.origin.compound_columns:
                column = replace(column, kind="text")
            self._columns[name] = column
        return self._columns[name]
