"""Write a table as an xlsx workbook, with numbers as numbers and everything else as text."""

import datetime
import io
import re
from collections.abc import Collection

import numpy as np
import xlsxwriter

from pipelines.errors import InputError
from pipelines.progress import Progress, silent
from pipelines.tables.conversions import in_file_order
from pipelines.tables.grid import as_text
from pipelines.tables.numerals import matches
from pipelines.tables.table import Table

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
BATCH_ROWS = 10_000
# Excel would drop leading zeros, and digits after the fifteenth.
WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,14})$"
BARE_NUMBER = r"^\s*[+-]?(0|[1-9]\d{0,14})([.,][\d.,]+)?([eE][+-]?\d+)?\s*$"
ISO_DATE = re.compile(r"(19\d[1-9]|19[1-9]0|2\d{3})-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def table_to_xlsx(table: Table, codes: Collection[str] = (), progress: Progress = silent) -> bytes:
    """In the columns named by `codes`, such as ids and labels, 1.10 is not the number 1.1."""
    if len(table) + len(table.skipped) >= SHEET_ROWS:
        raise InputError(f"An Excel sheet holds {SHEET_ROWS:,} rows. Download the CSV file instead.")
    numbers = {position: _numbers(table, name, name in codes) for name, position in table.positions.items()}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet = _Sheet(workbook, table.origin.sheet)
        for part in in_file_order(table):
            if not isinstance(part, range):
                sheet.append(part)
                continue
            for start in part[::BATCH_ROWS]:
                progress(start / len(table), "writing rows")
                stop = min(start + BATCH_ROWS, part.stop)
                columns = [as_text(cells[start:stop]).to_numpy() for cells in table.cells.columns]
                for position, values in numbers.items():
                    batch = values[start:stop]
                    columns[position] = np.where(np.isnan(batch), columns[position], batch)
                for row in zip(*columns, strict=True):
                    sheet.append(row)
    return content.getvalue()


def _numbers(table: Table, name: str, is_code: bool) -> np.ndarray:
    """The cells to write as numbers, and NaN for the rest."""
    column = table.column(name)
    pattern = BARE_NUMBER if column.kind == "number" and not is_code else WHOLE_NUMBER
    return np.where(matches(table.strings(name), pattern), column.numbers, np.nan)


class _Sheet:
    def __init__(self, workbook: xlsxwriter.Workbook, name: str | None) -> None:
        self.sheet, self.row = workbook.add_worksheet(name and name[:31]), 0
        self.day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def append(self, cells: Collection[str | float]) -> None:
        for position, cell in enumerate(cells):
            if not isinstance(cell, str):
                self.sheet.write_number(self.row, position, cell)
            elif len(cell) > CELL_CHARACTERS:
                raise InputError(
                    f"An Excel cell holds {CELL_CHARACTERS:,} characters. Download the CSV instead."
                )
            elif date := _date(cell):
                self.sheet.write_datetime(self.row, position, date, self.moment if ":" in cell else self.day)
                self.sheet.set_column(position, position, len(cell) + 1)  # too narrow, a date shows as ####
            elif cell:
                self.sheet.write_string(self.row, position, cell)
        self.row += 1


def _date(text: str) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(text) if ISO_DATE.fullmatch(text) else None
    except ValueError:
        return None
