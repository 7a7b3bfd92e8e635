"""The one CSV writer. Text that a spreadsheet would run as a formula stays text."""

import codecs
import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables import formulas
from pipelines.tables.formats.frame import frame_cells
from pipelines.tables.grid import as_text, is_number, text_table

BATCH_ROWS = 50_000


def frame_to_csv(frame: pd.DataFrame) -> bytes:
    """A download: commas, decimal points, no index."""
    return for_excel(b"".join(frame_lines(frame)))


def frame_lines(frame: pd.DataFrame) -> Iterator[bytes]:
    """Plain UTF-8 in pieces, for files that programs read."""
    cells = frame_cells(frame)
    yield from csv_lines(text_table([cells.column_names], cells.num_columns))
    yield from csv_lines(cells)


def for_excel(content: bytes) -> bytes:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    return content if content.isascii() else codecs.BOM_UTF8 + content


def csv_lines(
    cells: pa.Table, separator: str = ",", newline: str = "\n", escaped: str = formulas.COMPUTED
) -> Iterator[bytes]:
    for start in range(0, len(cells), BATCH_ROWS):
        fields = [_fields(column, separator, escaped) for column in cells.slice(start, BATCH_ROWS).columns]
        lines = pc.binary_join_element_wise(*fields, separator).to_pylist()
        yield (newline.join(lines) + newline).encode()


def _fields(cells: pa.ChunkedArray, separator: str, escaped: str) -> pa.ChunkedArray:
    if is_number(cells):
        return as_text(cells)
    cells = formulas.escape(cells, escaped)
    # A spreadsheet in another locale splits at its own separator, which could lay a formula bare.
    needs_quotes = pc.match_substring_regex(cells, rf'["\r\n{re.escape(separator)}]|[,;\t]\s*[=+\-@]')
    if not pc.any(needs_quotes).as_py():
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, cells)
