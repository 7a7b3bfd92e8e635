"""The one reader behind the upload page, the commands and the Python API."""

import gzip
import io
import zlib
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.errors import InputError
from pipelines.tables import limits
from pipelines.tables.delimited import read_delimited
from pipelines.tables.grid import Grid, Origin, take_rows
from pipelines.tables.layout import find_layout
from pipelines.tables.numerals import find_decimal
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import SkippedLine, Table
from pipelines.tables.typed_files import read_frame, read_parquet, read_spss

DECIMAL_SAMPLE_CELLS = 20_000


def read_table(
    source: str | PathLike[str] | bytes | pd.DataFrame, options: ReadOptions | None = None
) -> Table:
    """The format is told from the content, since file names are often wrong."""
    options = options or ReadOptions()
    if isinstance(source, pd.DataFrame):
        table = _from_columns(*read_frame(source), options)
    else:
        table = _from_bytes(_content(source), options)
    if not len(table):
        raise InputError("The table has no data rows.")
    return table


def _content(source: str | PathLike[str] | bytes) -> bytes:
    if not isinstance(source, bytes):
        path = Path(source).expanduser()
        try:
            limits.check_bytes(path.stat().st_size)
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    limits.check_bytes(len(source))
    if not source.startswith(b"\x1f\x8b"):
        return source
    try:
        with gzip.open(io.BytesIO(source)) as file:
            # Measured before it is kept, so that a refusal costs no memory.
            size = file.seek(limits.MAX_UNPACKED_BYTES + 1)
        limits.check_unpacked_bytes(size)
        return gzip.decompress(source)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or incomplete. Pack or copy it again.") from None


def _from_bytes(raw: bytes, options: ReadOptions) -> Table:
    if raw.startswith(b"PAR1\x15"):
        return _from_columns(*read_parquet(raw), options)
    if raw.startswith((b"$FL2", b"$FL3")):
        return _from_columns(*read_spss(raw), options)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from pipelines.tables.workbooks import read_workbook  # loaded on demand: most commands read text

        return _from_grid(read_workbook(raw, options.sheet), options)
    return _from_grid(read_delimited(raw, options), options)


def _from_columns(cells: pa.Table, origin: Origin, options: ReadOptions) -> Table:
    lines = np.arange(1, len(cells) + 1, dtype=np.int32)
    return Table(cells, cells.column_names, 0, lines, [], origin, options, _decimal(cells, options))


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
    header = [""] * cells.num_columns if layout.header is None else typed[layout.header]
    header_line = None if layout.header is None else int(grid.lines[layout.header])
    decimal = _decimal(cells, options)
    return Table(cells, header, header_line, grid.lines[rows], skipped, grid.origin, options, decimal)


def _decimal(cells: pa.Table, options: ReadOptions) -> str | None:
    step = len(cells) * cells.num_columns // DECIMAL_SAMPLE_CELLS + 1
    return options.decimal or find_decimal(take_rows(cells, np.arange(0, len(cells), step)))
