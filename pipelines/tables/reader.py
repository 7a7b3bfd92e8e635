"""The one reader behind the upload page, the commands and the Python API."""

import gzip
import io
import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from pipelines.errors import InputError, Question, about
from pipelines.tables import limits
from pipelines.tables.formats.catalogue import GZIP, format_of, function
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin, take_rows
from pipelines.tables.layout import find_layout
from pipelines.tables.numerals import find_notation
from pipelines.tables.options import ReadOptions
from pipelines.tables.redcap.entries import Entry, read_entries
from pipelines.tables.redcap.fitting import describe_columns
from pipelines.tables.table import SkippedLine, Table

DECIMAL_SAMPLE_CELLS = 20_000


Source: TypeAlias = str | PathLike[str] | bytes | pd.DataFrame


def read_table(
    source: Source,
    options: ReadOptions | None = None,
    dictionary: Source | None = None,
    *,
    must_fit: bool = True,
) -> Table:
    """The `dictionary` need not fit a second table, which may have just a few of the first one's columns."""
    options = options or ReadOptions()
    entries = None if dictionary is None else _read_dictionary(dictionary, options.encoding)
    grid = _read_grid(source, options)
    if grid.is_named:
        table = Table(grid.cells, grid.cells.column_names, 0, grid.lines, [], grid.origin, options, None)
    else:
        table = _from_grid(grid, options)
    if not len(table):
        raise InputError("The table has no data rows.")
    table = _with_notation(table)
    return replace(table, dictionary=describe_columns(table, grid.fields, entries, must_fit=must_fit))


def _read_grid(source: Source, options: ReadOptions) -> Grid:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, Origin("DataFrame"))
    raw = unpacked(_content(source))
    return function(format_of(raw).read)(raw, options)


def _read_dictionary(source: Source, encoding: str | None) -> list[Entry]:
    """`encoding` is the table's, and counts only where the dictionary's own would be a guess."""
    with about("The data dictionary", has_options=False):
        source = source if isinstance(source, pd.DataFrame) else unpacked(_content(source))
    limits.check_dictionary_bytes(len(source))
    with about("The data dictionary", has_options=False):
        try:
            grids = [_read_grid(source, ReadOptions())]
        except Question as sheets:
            grids = [_read_grid(source, ReadOptions(sheet=name)) for name in sheets.choices]
        if grids[0].origin.encoding == "cp1252" and encoding and "utf" not in encoding.lower():
            grids = [_read_grid(source, ReadOptions(encoding=encoding))]
    for grid in grids:
        if (entries := read_entries(grid)) is not None:
            return entries
    raise InputError(
        "The data dictionary has no column “Variable / Field Name” or “field_name”. Give the one that REDCap "
        "downloads, and check that it has not changed places with the table."
    )


def _content(source: str | PathLike[str] | bytes) -> bytes:
    if not isinstance(source, bytes):
        path = Path(source).expanduser()
        try:
            limits.check_bytes(path.stat().st_size)
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    limits.check_bytes(len(source))
    return source


def unpacked(source: bytes) -> bytes:
    if not source.startswith(GZIP):
        return source
    try:
        with gzip.open(io.BytesIO(source)) as file:
            # Measured before it is kept, so that a refusal costs no memory.
            size = file.seek(limits.MAX_UNPACKED_BYTES + 1)
        limits.check_unpacked_bytes(size)
        return gzip.decompress(source)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or incomplete. Pack or copy it again.") from None


def _from_grid(grid: Grid, options: ReadOptions) -> Table:
    layout = find_layout(grid, options)
    apart = np.array(sorted([*layout.skipped, *([] if layout.header is None else [layout.header])]), int)
    typed = grid.rows(apart)
    skipped = [
        SkippedLine(int(grid.lines[position]), reason, grid.ragged.get(position, typed[position]))
        for position, reason in sorted(layout.skipped.items())
    ]
    rows = np.delete(np.arange(len(grid.cells)), apart)
    unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    cells = grid.cells.slice(rows[0], len(rows)) if unbroken else take_rows(grid.cells, rows)
    header_line = None if layout.header is None else int(grid.lines[layout.header])
    header = layout.names or [""] * cells.num_columns
    return Table(cells, header, header_line, grid.lines[rows], skipped, grid.origin, options, None)


def _with_notation(table: Table) -> Table:
    step = len(table) * table.cells.num_columns // DECIMAL_SAMPLE_CELLS + 1
    sample = take_rows(table.cells, np.arange(0, len(table), step))
    decimal, lists = find_notation(sample, table.options.decimal, table.origin.point_is_usual)
    origin = replace(table.origin, category_columns=[*table.origin.category_columns, *lists])
    return replace(table, decimal=decimal, origin=origin)
