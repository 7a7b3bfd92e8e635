"""A file's cells before anything is known about headers, titles or footers."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.dictionary.record import Field


@dataclass(frozen=True)
class Origin:
    """What kind of file a table came from: shown in the preview and followed by the export."""

    format: str  # a key of `FORMATS`, or "DataFrame"
    encoding: str | None = None
    separator: str = ","
    newline: str = "\r\n"
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    number_columns: list[int] = field(default_factory=list)  # stored as numbers, so 1.234 is no thousand
    category_columns: list[int] = field(default_factory=list)  # declared so, or lists of ticked boxes
    compound_columns: list[int] = field(default_factory=list)  # lists, objects or bytes: of no use to a model
    class_orders: dict[str, list[str]] = field(default_factory=dict)  # by heading, where the file ranks them
    first_column: int | None = None  # of the sheet, from 0; None in a table that 0.1.0 stored
    has_row_names: bool = False

    @property
    def point_is_usual(self) -> bool:
        """In a semicolon file, 1.234 may be a thousand."""
        return self.separator != ";"


@dataclass(frozen=True)
class Grid:
    cells: pa.Table  # text, never null; if `is_named`, numbers where the source stores them
    lines: np.ndarray  # the line of the file on which each row starts
    origin: Origin
    ragged: dict[int, list[str]] = field(default_factory=dict)  # whole rows that were cut or padded to fit
    is_named: bool = False  # the source names the columns, and every row is data
    fields: dict[str, Field] = field(default_factory=dict)  # by heading, what the file says of its columns

    def rows(self, positions: np.ndarray) -> dict[int, list[str]]:
        """The rows at these positions, cut or padded to the grid's width."""
        columns = [column.to_pylist() for column in take_rows(self.cells, positions).columns]
        return dict(zip(positions.tolist(), map(list, zip(*columns, strict=True)), strict=True))


def is_number(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = cells.cast(pa.string())
    if pa.types.is_floating(cells.type) and pc.any(long := pc.match_substring(texts, "e+")).as_py():
        numbers = cells.cast(pa.float64())  # a long id is written in digits, not as 1.23456789e+10
        is_whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 1e18))
        digits = pc.if_else(pc.and_(long, is_whole), numbers, None).cast(pa.int64()).cast(pa.string())
        texts = pc.coalesce(digits, texts)
    return pc.fill_null(texts, "")


def take_rows(cells: pa.Table, rows: np.ndarray) -> pa.Table:
    """Batch by batch, since `Table.take` first copies every column whole."""
    order = np.argsort(rows, kind="stable")
    ascending, start, taken = rows[order], 0, []
    for batch in cells.to_batches():
        first, last = np.searchsorted(ascending, [start, start + len(batch)])
        taken.append(batch.take(ascending[first:last] - start))
        start += len(batch)
    table = pa.Table.from_batches(taken, cells.schema)
    return table if (ascending == rows).all() else table.take(np.argsort(order))


def text_table(rows: list[list[str]], width: int) -> pa.Table:
    return pa.table(
        {
            str(i): pa.array([row[i] if i < len(row) else "" for row in rows], pa.string())
            for i in range(width)
        }
    )
