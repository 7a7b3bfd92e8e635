"""The one reader behind the upload page, the commands and the Python API."""

import gzip
import io
import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.tables import limits
from pipelines.tables.formats.catalogue import format_of, function
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin, take_rows
from pipelines.tables.layout import find_layout
from pipelines.tables.numerals import find_notation
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import SkippedLine, Table

DECIMAL_SAMPLE_CELLS = 20_000
GZIP = b"\x1f\x8b"


def read_table(
    source: str | PathLike[str] | bytes | pd.DataFrame, options: ReadOptions | None = None
) -> Table:
    options = options or ReadOptions()
    if isinstance(source, pd.DataFrame):
        grid = read_frame(source, Origin("DataFrame"))
    else:
        raw = unpacked(_content(source))
        grid = function(format_of(raw).read)(raw, options)
    if grid.is_named:
        table = Table(grid.cells, grid.cells.column_names, 0, grid.lines, [], grid.origin, options, None)
    else:
        table = _from_grid(grid, options)
    if not len(table):
        raise InputError("The table has no data rows.")
    return _with_notation(table)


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
    decimal, lists = find_notation(sample, table.options.decimal, table.origin.separator != ";")
    origin = replace(table.origin, category_columns=[*table.origin.category_columns, *lists])
    return replace(table, decimal=decimal, origin=origin)
