"""Replace cells in one sheet of an xlsx or xlsm file, and copy every other part."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from pipelines.tables.formats.changes import Change, NotPatchableError, Patched, spliced
from pipelines.tables.formats.workbook.markup import Element, Place, Sheet, escaped
from pipelines.tables.formats.workbook.reader import first_column
from pipelines.tables.formats.workbook.shared_formulas import array_sources, released
from pipelines.tables.spellings import STORED_NUMBER, TRUTHS, fold
from pipelines.tables.table import Table

WORKBOOK, LINKS, TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
CHAIN = "xl/calcChain.xml"
QUICK_BYTES = 2**24  # above this, a sheet is packed for speed and not for size
STALE = (
    "Formulas that use the labels keep their old results until they are recalculated. Excel is told to do so "
    "on opening; in LibreOffice press Ctrl+Shift+F9. Refresh any pivot tables."
)


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    if not raw.startswith(b"PK") or WORKBOOK not in (archive := zipfile.ZipFile(io.BytesIO(raw))).namelist():
        raise NotPatchableError  # xls, xlsb or ods
    if not changes:
        return Patched(raw)
    parts = {name: archive.read(name) for name in archive.namelist()}
    paths = _sheet_paths(parts)
    sheet = Sheet(parts[path := paths[table.origin.sheet]])
    left = table.origin.first_column
    left = first_column(raw, str(table.origin.sheet)) if left is None else left

    def place(row: int, change: Change) -> Place:
        return int(table.lines[row]) - 1, left + table.positions[change.column]

    wanted = {place(row, one) for one in changes for row in (one.row, one.model) if row is not None}
    found = {at: cell for at, cell in sheet.cells({row for row, _ in wanted}) if at in wanted}
    if len(found) < len(wanted):
        raise NotPatchableError
    changed = {place(change.row, change): found[place(change.row, change)] for change in changes}
    arrays = array_sources(sheet, changed)
    cells = released(sheet, changed) | {
        cell: _cell(sheet, cell, *_value(sheet, cell)) for cell in arrays.values()
    }
    for change in changes:
        old = found[place(change.row, change)]
        model = None if change.model is None else found[place(change.model, change)]
        cells[old] = _cell(
            sheet, old, *_new_value(sheet, old, model, change.new, table.options.exact_spelling)
        )

    notes = []
    if count := sum(bool(sheet.child(cell, b"f")) for at, cell in changed.items() if at not in arrays):
        notes.append(f"In {count:,} label cell{'s' * (count > 1)}, the decided label has replaced a formula.")
    if arrays:
        notes.append("An array formula filled changed label cells. All its cells now hold plain values.")
    if notes:
        _drop_calculation_chain(parts)
    if any(end in parts.get(name, b"") for name in paths.values() for end in (b"</f>", b":f>")):
        parts[WORKBOOK] = _recalculating(parts[WORKBOOK])
        notes.append(STALE)
    edits = [(cell.start, cell.stop, new) for cell, new in cells.items()]
    return Patched(_packed(parts, path, spliced(sheet.xml, edits)), notes)


def _sheet_paths(parts: dict[str, bytes]) -> dict[str | None, str]:
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(parts[LINKS])}
    return {
        sheet.get("name"): posixpath.normpath(posixpath.join("/xl", targets[link]))[1:]
        for sheet in ElementTree.fromstring(parts[WORKBOOK]).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in targets
    }


def _new_value(sheet: Sheet, old: Element, model: Element | None, new: str, exact: bool) -> tuple[str, bytes]:
    """A type and content. A boolean stays one and a number stays one, if the new label can be that."""
    digits = new if exact else TRUTHS.get(fold(new), new)
    type, value = _value(sheet, model) if model else ("inlineStr", _inline(sheet, escaped(new).encode()))
    if old.get("t") == "b" and not exact and digits in ("0", "1"):
        return "b", sheet.tag(b"v", digits.encode())
    if old.get("t") in ("", "n") and type and STORED_NUMBER.fullmatch(digits):
        return "", sheet.tag(b"v", digits.encode())
    return type, value


def _value(sheet: Sheet, cell: Element) -> tuple[str, bytes]:
    """What the cell shows, without the formula that may have given it."""
    type, value = cell.get("t"), sheet.child(cell, b"is") or sheet.child(cell, b"v")
    if type == "str":
        return "inlineStr", _inline(sheet, value.inner if value else b"")
    return "" if type == "n" else type, cell.inner[value.start : value.stop] if value else b""


def _inline(sheet: Sheet, text: bytes) -> bytes:
    return sheet.tag(b"is", sheet.tag(b"t", text, b' xml:space="preserve"'))


def _cell(sheet: Sheet, old: Element, type: str, value: bytes) -> bytes:
    """It keeps its place and its style."""
    return sheet.tag(
        b"c", value, old.without("t", "cm", "vm") + (b' t="%s"' % type.encode() if type else b"")
    )


def _drop_calculation_chain(parts: dict[str, bytes]) -> None:
    """Excel calls a file damaged if this lists a cell without a formula, and rebuilds it if it is absent."""
    if parts.pop(CHAIN, None) is not None:
        for name in (LINKS, TYPES):
            parts[name] = re.sub(rb"<[^<>]*calcChain\.xml[^<>]*(/>|>\s*</[^<>]*>)", b"", parts[name])


def _recalculating(workbook: bytes) -> bytes:
    if found := re.search(rb"(<(?:[\w.-]+:)?calcPr)([^>]*>)", workbook):
        rest = re.sub(rb"""\sfullCalcOnLoad\s*=\s*["']\w*["']""", b"", found[2])
        new = found[0] if b'fullCalcOnLoad="1"' in found[2] else found[1] + b' fullCalcOnLoad="1"' + rest
        return workbook.replace(found[0], new)
    *_, last = re.finditer(
        rb"</([\w.-]+:)?(sheets|functionGroups|externalReferences|definedNames)>", workbook
    )
    return workbook.replace(last[0], last[0] + b'<%scalcPr fullCalcOnLoad="1"/>' % (last[1] or b""))


def _packed(parts: dict[str, bytes], path: str, sheet: Iterable[bytes | memoryview]) -> bytes:
    content, level = io.BytesIO(), 1 if len(parts[path]) > QUICK_BYTES else 6
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, part in parts.items():
            with archive.open(name, "w") as member:
                member.writelines(sheet if name == path else [part])
    return content.getvalue()
