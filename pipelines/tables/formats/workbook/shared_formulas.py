"""Formulas that several cells share, once one of those cells is to hold a plain value."""

import html
import re
from collections.abc import Collection, Mapping

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from pipelines.tables.formats.workbook.markup import Element, Place, Sheet

COLUMN, ROW = r"\$?[A-Z]{1,3}", r"\$?\d+"
# Texts, sheet names and table columns come first, so that nothing inside them is taken for a reference.
REFERENCE = re.compile(
    rf""""[^"]*"|'[^']*'|\[[^\]]*\]|(?<![\w.$])({COLUMN}{ROW}|{COLUMN}:{COLUMN}|{ROW}:{ROW})(?![\w.(!\[])"""
)


def released(sheet: Sheet, changed: Mapping[Place, Element]) -> dict[Element, bytes]:
    """A cell that leaned on a changed one gets its own copy of the formula."""
    sources = {
        formula.get("si"): (place, html.unescape(formula.inner.decode()))
        for place, cell in changed.items()
        if (formula := sheet.child(cell, b"f")) and formula.get("t") == "shared" and formula.inner
    }
    cells = {}
    for place, cell in sheet.cells() if sources else ():
        if (formula := sheet.child(cell, b"f")) and formula.get("si") in sources and place not in changed:
            source, text = sources[formula.get("si")]
            text = html.escape(shifted(text, place[0] - source[0], place[1] - source[1]), quote=False)
            inner = cell.inner[: formula.start] + sheet.tag(b"f", text.encode()) + cell.inner[formula.stop :]
            cells[cell] = sheet.tag(b"c", inner, cell.attributes)
    return cells


def array_sources(sheet: Sheet, changed: Collection[Place]) -> dict[Place, Element]:
    """The cells whose array formula fills a changed one, and would overwrite it."""
    if b'"array"' not in sheet.xml and b"'array'" not in sheet.xml:
        return {}
    rows = set()
    for formula in sheet.elements(b"f", sheet.xml):
        if formula.get("t") == "array" and ":" in formula.get("ref"):
            (top, left), (bottom, right) = map(xl_cell_to_rowcol, formula.get("ref").split(":"))
            if any(top <= row <= bottom and left <= column <= right for row, column in changed):
                rows.add((top, left))
    return (
        {place: cell for place, cell in sheet.cells({row for row, _ in rows}) if place in rows}
        if rows
        else {}
    )


def shifted(formula: str, down: int, right: int) -> str:
    """As if it had been copied that far."""

    def move(part: re.Match[str]) -> str:
        if part[0].startswith("$"):
            return part[0]
        if part[0].isdigit():
            return str(int(part[0]) + down)
        return xl_col_to_name(xl_cell_to_rowcol(f"{part[0]}1")[1] + right)

    return REFERENCE.sub(
        lambda found: re.sub(f"{COLUMN}|{ROW}", move, found[0]) if found[1] else found[0], formula
    )
