"""What a person reads of each row, kept in blocks of a few rows."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import Question
from pipelines.inputs.kind import InputKind
from pipelines.roles.data import is_categorical
from pipelines.roles.record import Roles
from pipelines.rows.shelf import Entry, Shelf
from pipelines.tables.dictionary.record import Display
from pipelines.tables.readable import Line, readable
from pipelines.tables.spellings import Distinct
from pipelines.tables.table import Table

BLOCK_CELLS = 16_000
BLOCKS_AT_ONCE = 64
ID = 0  # the place of the row's id, which is empty where the table has none


@dataclass(frozen=True)
class Heading:
    name: str
    unit: str = ""
    help: str = ""
    columns: Sequence[str] = ()
    percentiles: Sequence[float] = ()  # of numbers, from the 0th to the 100th


@dataclass(frozen=True, eq=False)
class Values:
    """One heading's, for every row."""

    heading: Heading
    texts: pa.ChunkedArray
    numbers: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    """The whole table, as a worker holds it."""

    values: list[Values]
    samples: Mapping[str, np.ndarray] = field(default_factory=dict)  # plotted, and so not listed

    @classmethod
    def of(
        cls,
        table: Table,
        roles: Roles,
        kind: InputKind,
        ids: pd.Series | None,
        display: Mapping[str, Display],
    ) -> "Cells":
        plotted = kind.bundled(roles.features)
        names = [name for name in table.names if name not in plotted]
        # A label that is one of a question's boxes must not hide among the others.
        lines = readable(table, [name for name in names if name not in roles.labels], (), display)
        lines += readable(table, roles.labels, (), display, join_boxes=False)
        texts = pa.chunked_array([pa.array([""] * len(table) if ids is None else ids.tolist(), pa.string())])
        values = [Values(Heading("id"), texts)]
        values += [_values(table, roles, line, display) for line in lines]
        return cls(values, {name: table.column(name).numbers for name in roles.features if name in plotted})

    def entries(self) -> Iterator[Entry]:
        rows, width = len(self.values[ID].texts), len(self.values)
        numbers = [each.numbers for each in self.values if each.numbers is not None] + [
            *self.samples.values()
        ]
        size = max(1, BLOCK_CELLS // (width + len(self.samples)))
        headings = [asdict(each.heading) for each in self.values]
        yield "layout", pa.array([json.dumps([size, headings, list(self.samples)])])
        for first in range(0, rows, size * BLOCKS_AT_ONCE):
            count = min(size * BLOCKS_AT_ONCE, rows - first)
            pieces = [chunk for each in self.values for chunk in each.texts.slice(first, count).chunks]
            texts = pa.concat_arrays(pieces)
            places = np.arange(width * count).reshape(width, count)
            matrix = np.array([each[first : first + count] for each in numbers]).reshape(-1, count)
            for start in range(0, count, size):
                block, within = (first + start) // size, slice(start, start + size)
                yield f"texts-{block}", texts.take(places[:, within].ravel())
                yield f"numbers-{block}", matrix[:, within]


class StoredCells:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self._size, headings, self._sampled = json.loads(shelf.arrow("layout")[0].as_py())
        self.headings = [Heading(**each) for each in headings]
        self._blocks: dict[int, pa.Array] = {}

    def text(self, row: int, place: int) -> str:
        block, within = divmod(row, self._size)
        if block not in self._blocks:
            self._blocks[block] = self.shelf.arrow(f"texts-{block}")
        texts = self._blocks[block]
        return texts[place * (len(texts) // len(self.headings)) + within].as_py()

    def numbers(self, row: int) -> tuple[dict[int, float], dict[str, float]]:
        """Those that are listed, by their place, and those that are plotted, by their column."""
        if not (width := len(self._numeric) + len(self._sampled)):
            return {}, {}
        block, within = divmod(row, self._size)
        numbers = self.shelf.numpy(f"numbers-{block}").reshape(width, -1)[:, within].tolist()
        listed, plotted = numbers[: len(self._numeric)], numbers[len(self._numeric) :]
        return dict(zip(self._numeric, listed, strict=True)), dict(zip(self._sampled, plotted, strict=True))

    def place_of(self, column: str | None) -> int | None:
        return next((place for place, each in enumerate(self.headings) if column in each.columns), None)

    @cached_property
    def _numeric(self) -> list[int]:
        return [place for place, heading in enumerate(self.headings) if heading.percentiles]


def _values(table: Table, roles: Roles, line: Line, display: Mapping[str, Display]) -> Values:
    name, about = line.columns[0], (line.name, line.unit, line.help, line.columns)
    if line.is_checkboxes:  # put into words once for each pattern of ticks
        patterns = Distinct.of(pc.binary_join_element_wise(*map(table.strings, line.columns), "\t")).indices
        (worded,) = readable(table, line.columns, np.unique(patterns, return_index=True)[1], display)
        return Values(Heading(*about), pa.chunked_array([pa.array(worded.texts, pa.string()).take(patterns)]))
    if not _is_measured(table, name, roles):
        return Values(Heading(*about), table.strings(name))
    numbers = table.column(name).numbers
    return Values(
        Heading(*about, np.nanpercentile(numbers, range(101)).tolist()), table.strings(name), numbers
    )


def _is_measured(table: Table, name: str, roles: Roles) -> bool:
    """A column that the audit does not use may hold numbers that cannot be read. It is shown as typed."""
    if name in (*roles.labels, *roles.text, *roles.id, roles.group, roles.rater) or table.about(name).choices:
        return False
    try:
        if is_categorical(table, name, roles):
            return False
        column = table.column(name)
    except Question:
        return False
    return column.kind == "number" and not np.isnan(column.numbers).all()
