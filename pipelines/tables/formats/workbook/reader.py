"""Read one sheet of an Excel workbook into a grid of text."""

import datetime
import io
import re
import zipfile
from itertools import islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pipelines.errors import InputError, Question
from pipelines.tables.grid import Grid, Origin, text_table
from pipelines.tables.limits import MAX_CELLS, check_shape, check_unpacked_bytes
from pipelines.tables.options import ReadOptions
from pipelines.tables.spellings import find_name

BATCH_ROWS = 20_000
LONG_TEXT_BYTES = 256  # without a longer one, repeats are not worth a pass over the sheets
NOTES_SHARE = 0.25  # a sheet this much smaller than the largest holds notes or a codebook


def read(raw: bytes, options: ReadOptions) -> Grid:
    try:
        if raw.startswith(b"PK"):
            _check_archive(raw)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in worksheets]
        visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [find_name(options.sheet, names, "sheet")] if options.sheet else visible
        sheet = _choose([workbook.get_sheet_by_name(name, load_merged_cells=False) for name in candidates])
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "The file is not a workbook that can be opened: it is damaged, protected by a password or "
            "another kind of archive. Save it again as xlsx or CSV."
        ) from None
    check_shape(sheet.height, sheet.width)

    batches: list[pa.Table] = []
    number_columns: set[int] = set()
    rows = sheet.iter_rows()
    while batch := list(islice(rows, BATCH_ROWS)):
        number_columns.update(
            i for i, cells in enumerate(zip(*batch, strict=True)) if float in map(type, cells)
        )
        batches.append(text_table([list(map(_cell_text, row)) for row in batch], len(batch[0])))
    cells = pa.concat_tables(batches)
    origin = Origin(
        "workbook",
        sheet=sheet.name,
        sheets=names,
        number_columns=sorted(number_columns),
        first_column=_left(sheet),
    )
    return Grid(cells, np.arange(1, len(cells) + 1, dtype=np.int32), origin)


def first_column(raw: bytes, name: str) -> int:
    return _left(
        CalamineWorkbook.from_filelike(io.BytesIO(raw)).get_sheet_by_name(name, load_merged_cells=False)
    )


def _left(sheet: CalamineSheet) -> int:
    """Calamine's rows start at the top of the sheet, but its columns at the first that has a value."""
    return sheet.start[1] if sheet.start else 0


def _check_archive(raw: bytes) -> None:
    """Calamine holds a sheet's whole rectangle, so one stray cell far away would exhaust the memory."""
    archive = zipfile.ZipFile(io.BytesIO(raw))
    check_unpacked_bytes(sum(member.file_size for member in archive.infolist()))
    _check_repeated_texts(archive)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                        f"{MAX_CELLS:,} cells. Copy the table into a new workbook."
                    )


def _check_repeated_texts(archive: zipfile.ZipFile) -> None:
    """The file holds each text once, but Calamine copies it into every cell."""
    texts = archive.read(name) if (name := "xl/sharedStrings.xml") in archive.namelist() else b""
    long = {
        b"%d" % i: len(text) for i, text in enumerate(texts.split(b"<si>")[1:]) if len(text) > LONG_TEXT_BYTES
    }
    sheets = [name for name in archive.namelist() if long and name.startswith("xl/worksheets/")]
    cells = (cell for name in sheets for cell in re.finditer(rb't="s"[^<]*<v>(\d+)', archive.read(name)))
    check_unpacked_bytes(sum(long.get(cell[1], 0) for cell in cells))


def _choose(sheets: list[CalamineSheet]) -> CalamineSheet:
    largest = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not largest:
        raise InputError("The sheet is empty.")
    tables = [sheet for sheet in sheets if sheet.height * sheet.width >= NOTES_SHARE * largest]
    if len(tables) > 1:
        tables = [sheet for sheet in sheets if sheet in tables or (sheet.height > 2 and sheet.width > 1)]
        raise Question(
            f"Several sheets hold a table: {', '.join(repr(sheet.name) for sheet in tables)}.",
            "sheet",
            {sheet.name: f"{sheet.name} ({sheet.height:,} rows, {sheet.width} columns)" for sheet in tables},
        )
    return tables[0]


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e16 <= abs(value) < 1e18 else repr(value).removesuffix(".0")  # long ids
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
