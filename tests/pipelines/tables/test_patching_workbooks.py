"""A workbook comes back with the decided cells changed, and every other part and cell as it was."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

from pipelines.tables.corrections import patch_upload
from pipelines.tables.reader import read_table
from tests.support.decisions import changes_of, patched

SHEET = "xl/worksheets/sheet2.xml"
ROWS = 8


def workbook(labels, top=0, left=0, inline=False, formulas=False, further=lambda sheet: None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": inline}) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet, red = book.add_worksheet("Data & more"), book.add_format({"font_color": "red"})
        clock = book.add_format({"num_format": "hh:mm"})
        sheet.write_row(top, left, ["x", "label", "time", "twice"])
        for row, label in enumerate(labels, top + 1):
            sheet.write(row, left, row + 0.5)
            sheet.write(row, left + 1, label, red)
            sheet.write_datetime(row, left + 2, datetime.time(row), clock)
            if formulas:
                sheet.write_formula(row, left + 3, f"=2*{xl_rowcol_to_cell(row, left)}", None, "#N/A")
        sheet.write_comment(top + 1, left + 1, "Is it?")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": [sheet.name, top + 1, left, top + ROWS, left]})
        sheet.insert_chart("K2", chart)
        further(sheet)
    return content.getvalue()


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in members.items():
            archive.writestr(name, part)
    return content.getvalue()


def cells(content):
    return {cell.get("r"): cell for cell in ElementTree.fromstring(parts(content)[SHEET]).iterfind(".//{*}c")}


def labels(content):
    """With their types, since True equals 1."""
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(1, load_merged_cells=False)
    return [repr(row[1]) for row in sheet.to_python()[1:]]


@settings(derandomize=True, database=None, max_examples=25, deadline=None)
@given(
    classes=st.sampled_from([("a<b", "müde & co"), (0.0, 1.0), (1.5, 2.0, 3.0), (False, True), ("01", "02")]),
    layout=st.tuples(st.integers(0, 3), st.sampled_from([0, 2, 25]), st.booleans(), st.booleans()),
    rows=st.sets(st.integers(0, ROWS - 1), min_size=1),
)
def test_n_decisions_change_n_cells_and_nothing_else(classes, layout, rows):
    given, decided = (
        [classes[(n + (n in moved)) % len(classes)] for n in range(ROWS)] for moved in ((), rows)
    )
    upload = workbook(given, *layout)
    assert patched(upload, {}).content == upload
    names = read_table(upload).text("label")
    corrected = patched(upload, {row: names[classes.index(decided[row])] for row in rows}).content
    assert labels(corrected) == list(map(repr, decided))

    top, left, *_ = layout
    places = "|".join(xl_rowcol_to_cell(top + 1 + row, left + 1) for row in rows)
    before, after = parts(upload), parts(corrected)
    for members in (before, after):
        members[SHEET], count = re.subn(rf'(<c r="({places})" s="1").*?</c>'.encode(), rb"\1", members[SHEET])
        assert count == len(rows)
    assert after == before


def test_each_cell_keeps_its_type_where_booleans_and_numbers_are_mixed():
    corrected = patched(workbook([True, False, 1, 0, True, False]), {0: "FALSE", 3: "TRUE"}).content
    assert labels(corrected) == ["False", "False", "1.0", "1.0", "True", "False"]


@pytest.mark.parametrize(
    ("new", "stored"), [("2", "2.0"), ("<unsure>", "'<unsure>'"), ("_x0041_", "'_x0041_'")]
)
def test_a_class_that_no_cell_holds(new, stored):
    assert labels(patched(workbook([0, 1] * 3), {0: new}).content)[0] == stored


def with_label_formulas():
    def formulas(sheet):
        for row in range(1, 5):
            sheet.write_formula(row, 1, f'=IF(A{row + 1}>$F$1,"A1","b")', None, "Ab"[row % 2])

    return parts(workbook("AbAb", further=formulas))


def test_a_decided_label_replaces_its_formula_and_excel_is_told_to_recalculate():
    members = with_label_formulas() | {"xl/calcChain.xml": b'<calcChain><c r="B2" i="2"/></calcChain>'}
    members["xl/workbook.xml"] = re.sub(b"<calcPr.*?>", b"", members["xl/workbook.xml"])
    corrected = patched(packed(members), {0: "A"})
    assert labels(corrected.content) == ["'A'", "'A'", "'b'", "'A'"]
    with_formula = [place for place, cell in cells(corrected.content).items() if cell.findtext("{*}f")]
    assert with_formula == ["B3", "B4", "B5"]
    assert "In 1 label cell, the decided label has replaced a formula." in corrected.notes
    assert "xl/calcChain.xml" not in parts(corrected.content)
    assert b'</sheets><calcPr fullCalcOnLoad="1"/>' in parts(corrected.content)["xl/workbook.xml"]


def test_cells_that_shared_a_replaced_formula_keep_theirs():
    members = with_label_formulas()
    expected = {place: cell.findtext("{*}f") for place, cell in cells(packed(members)).items()} | {"B2": None}
    first = members[SHEET].replace(b"<f>", b'<f t="shared" ref="B2:B5" si="0">', 1)
    members[SHEET] = re.sub(b"<f>.*?</f>", b'<f t="shared" si="0"/>', first)
    found = cells(patched(packed(members), {0: "A"}).content)
    assert {place: cell.findtext("{*}f") for place, cell in found.items()} == expected


def test_an_array_formula_cannot_overwrite_a_decided_label():
    def array(sheet):
        sheet.write_array_formula("B2:B5", "{=MOD(ROW(A2:A5),2)}", None, 0)
        sheet.write_column("B3", [1, 0, 1])

    corrected = patched(workbook([0, 1] * 2, further=array), {2: "1"})
    assert labels(corrected.content) == ["0.0", "1.0", "1.0", "1.0"]
    assert b"<f" not in parts(corrected.content)[SHEET] and "array formula" in corrected.notes[0]


def test_prefixed_tags_and_cells_without_a_place():
    members = parts(workbook("abab"))
    sheet = re.sub(rb' r="\w+"', b"", members[SHEET]).replace(b' xmlns="', b' xmlns:x="')
    members[SHEET] = re.sub(rb"<(/?)(?=[a-z])", rb"<\1x:", sheet)
    assert labels(patched(packed(members), {3: "a"}).content) == ["'a'", "'b'", "'a'", "'a'"]


def test_a_table_that_was_stored_without_its_first_column_is_patched_in_the_right_place():
    table = read_table(upload := workbook("abab", top=2, left=3))
    stored = replace(table, origin=replace(table.origin, first_column=None))
    assert labels(patch_upload(upload, stored, changes_of(stored, {0: "b"})).content)[:2] == ["'b'", "'b'"]
