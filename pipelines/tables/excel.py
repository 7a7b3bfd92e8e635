"""Convert a table to an xlsx workbook, with numbers as numbers and everything else as text.

XlsxWriter makes the parts around the cells. Arrow writes the cells themselves several times as fast.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from pipelines.errors import InputError
from pipelines.progress import Progress, silent
from pipelines.tables.conversions import in_file_order
from pipelines.tables.formats.workbook.markup import UNWRITABLE, escaped
from pipelines.tables.grid import as_text, text_table
from pipelines.tables.numerals import matches
from pipelines.tables.table import Table

SHEET = "xl/worksheets/sheet1.xml"
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
BATCH_CELLS = 200_000
# Excel would drop leading zeros, and digits after the fifteenth.
WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,14})$"
BARE_NUMBER = r"^\s*[+-]?(0|[1-9]\d{0,14})([.,][\d.,]+)?([eE][+-]?\d+)?\s*$"
ISO_DATE = r"^(19\d[1-9]|19[1-9]0|2\d{3})-\d\d-\d\d( \d\d:\d\d:\d\d)?$"
DATE_STYLES = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")  # styles 1 and 2
DAY_ZERO = pd.Timestamp("1899-12-30")


def table_to_xlsx(table: Table, codes: Collection[str] = (), progress: Progress = silent) -> bytes:
    """In the columns named by `codes`, such as ids and labels, 1.10 is not the number 1.1."""
    if len(table) + len(table.skipped) >= SHEET_ROWS:
        raise InputError(f"An Excel sheet holds {SHEET_ROWS:,} rows. Download the CSV file instead.")
    numbers = {position: _numbers(table, name, name in codes) for name, position in table.positions.items()}
    content, frame = io.BytesIO(), _frame(table)
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in frame.namelist():
            if name != SHEET:
                archive.writestr(name, frame.read(name))
        before, after = re.split(b"(?<=<sheetData>).*(?=</sheetData>)", frame.read(SHEET))
        # Excel dislikes the 64-bit headers where they are not needed, so the size is bounded first.
        is_huge = 6 * table.cells.nbytes + 80 * len(table) * len(table.header) > zipfile.ZIP64_LIMIT
        with archive.open(SHEET, "w", force_zip64=is_huge) as sheet:
            sheet.write(before)
            sheet.writelines(_sheet_data(table, numbers, progress))
            sheet.write(after)
    return content.getvalue()


def _numbers(table: Table, name: str, is_code: bool) -> np.ndarray:
    """The cells to write as numbers, and NaN for the rest."""
    column = table.column(name)
    pattern = BARE_NUMBER if column.kind == "number" and not is_code else WHOLE_NUMBER
    return np.where(matches(table.typed(name), pattern), column.numbers, np.nan)


def _frame(table: Table) -> zipfile.ZipFile:
    """A workbook with the date styles, the column widths and the extent, whose cells are to be replaced."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(table.origin.sheet and table.origin.sheet[:31])
        for position, style in enumerate(DATE_STYLES):
            sheet.write_number(0, position, 0, workbook.add_format({"num_format": style}))
        rows = len(table) + len(table.skipped) + (table.header_line is not None)
        sheet.write_number(rows - 1, max(map(len, [table.header, *(s.cells for s in table.skipped)])) - 1, 0)
        for position, cells in enumerate(table.cells.columns):
            if cells.type == pa.string() and matches(cells, ISO_DATE).any():
                sheet.set_column(position, position, 20)  # too narrow, a date shows as ####
    return zipfile.ZipFile(content)


def _sheet_data(table: Table, numbers: Mapping[int, np.ndarray], progress: Progress) -> Iterator[bytes]:
    places, others, place = np.zeros(len(table), int), {}, 1
    for part in in_file_order(table):
        if isinstance(part, range):
            places[part.start : part.stop] = range(place, place + len(part))
        elif part:
            others[place] = part
        place += len(part) if isinstance(part, range) else 1
    width = max(map(len, others.values()), default=1)
    waiting = dict(
        zip(others, _rows(text_table(list(others.values()), width), list(others), {}), strict=True)
    )
    size = BATCH_CELLS // len(table.header) + 1
    for start in range(0, len(table), size):
        progress(start / len(table), "writing rows")
        batch = slice(start, start + size)
        cells, own = table.cells[batch], places[batch].tolist()
        rows = dict(zip(own, _rows(cells, own, {i: all[batch] for i, all in numbers.items()}), strict=True))
        rows |= {place: waiting.pop(place) for place in list(waiting) if place < own[-1]}
        yield b"".join(rows[place] for place in sorted(rows))
    yield b"".join(waiting.values())


def _rows(cells: pa.Table, places: list[int], numbers: Mapping[int, np.ndarray]) -> list[bytes]:
    row = pa.array(places, pa.int32()).cast(pa.string())
    columns = []
    for position, column in enumerate(cells.columns):
        content = _contents(column, numbers.get(position, np.full(len(row), np.nan)))
        columns.append(_joined(f'<c r="{xl_col_to_name(position)}', row, '"', content, "</c>").fill_null(""))
    return _joined('<row r="', row, '">', *columns, "</row>").cast(pa.binary()).to_pylist()


def _contents(cells: pa.ChunkedArray, numbers: np.ndarray) -> pa.Array:
    """What follows each cell's place in its tag. Null for an empty cell."""
    is_number = np.isfinite(numbers)
    values = _joined("><v>", pa.array(numbers, mask=~is_number).cast(pa.string()), "</v>")
    if is_number.all():
        return values
    texts = as_text(cells).combine_chunks()
    if pc.max(pc.utf8_length(texts)).as_py() > CELL_CHARACTERS:
        raise InputError(f"An Excel cell holds {CELL_CHARACTERS:,} characters. Download the CSV instead.")
    if (is_date := matches(texts, ISO_DATE)).any():
        moments = pd.to_datetime(texts.to_pandas().where(is_date), format="ISO8601", errors="coerce")
        days = pa.array((moments - DAY_ZERO) / pd.Timedelta(days=1)).cast(pa.string())
        style = pc.if_else(matches(texts, ":"), "2", "1")
        values = pc.coalesce(values, _joined(' s="', style, '"><v>', days, "</v>"))
    if (is_odd := matches(texts, f"{UNWRITABLE}|_x")).any():
        odd = texts.filter(is_odd).to_pylist()
        texts = pc.replace_with_mask(texts, pa.array(is_odd), pa.array(map(escaped, odd)))
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    return pc.coalesce(values, _joined(' t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is>"))


def _joined(*pieces: str | pa.Array) -> pa.Array:
    """Null where any piece is."""
    return pc.binary_join_element_wise(*pieces, "")
