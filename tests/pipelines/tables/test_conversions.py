import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from pipelines.tables import conversions, excel
from pipelines.tables.csv_writer import frame_to_csv
from pipelines.tables.excel import table_to_xlsx
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_label
from tests.support.decisions import changes_of

TEXTS = st.text("ab é=+-@',;\t\"\n07", max_size=6)
CLASSES = st.lists(
    st.sampled_from(["None", "NA", "0", "=1+1", "müde", "a;b", "-1", "+ve"]),
    min_size=2,
    max_size=3,
    unique=True,
)


def relabelled(table, row):
    label = read_label(table, "label")
    new = label.classes[(label.codes[row] + 1) % len(label.classes)]
    return conversions.with_changes(table, changes_of(table, {row: new})), new


def table_to_csv(table):
    return conversions.table_to_csv(table).content


def cells(table):
    return table.frame(range(len(table)), table.names).to_numpy().tolist()


@settings(derandomize=True, database=None, max_examples=30, deadline=None)
@given(
    notes=st.lists(TEXTS, min_size=8, max_size=8),
    classes=CLASSES,
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    title=st.booleans(),
    changed=st.integers(0, 7),
)
def test_read_export_read(notes, classes, separator, encoding, title, changed):
    notes = [note.lstrip("'") for note in notes]  # a leading apostrophe is the escape itself
    mark = "," if separator == ";" else "."
    rows = [[f"{n:03}", f"-{n}{mark}50", note, classes[n % len(classes)]] for n, note in enumerate(notes)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [["Study"]] * title + [["id", "x", "note", "label"], *rows]
    )
    table = read_table(text.getvalue().encode(encoding))
    assert cells(table) == rows

    corrected, rows[changed][3] = relabelled(table, changed)
    again = read_table(table_to_csv(corrected))
    assert cells(again) == rows
    assert (again.origin.separator, again.skipped) == (separator, table.skipped)
    assert table_to_csv(again) == table_to_csv(corrected)

    workbook = read_table(table_to_xlsx(corrected, codes=["id", "label"]))
    assert workbook.column("x").numbers.tolist() == table.column("x").numbers.tolist()
    assert [list(workbook.text(name)) for name in ("id", "label")] == [
        [row[i] for row in rows] for i in (0, 3)
    ]


def test_only_the_changed_cell_differs_from_the_upload():
    upload = "Studie;;\r\nid;wert;label\r\n007;-1,50; Müde \r\n7;2,0;wach\r\n"
    upload += "8;?;Müde\r\n9;1;Müde\r\n\r\nSumme;1,5;\r\n"
    corrected, _ = relabelled(read_table(upload.encode("cp1252")), 1)
    assert table_to_csv(corrected) == upload.replace("wach", "Müde").encode("utf-8-sig")


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    texts = [
        "=1+1",
        "@SUM(A1)",
        "-2+3",
        "+ABS(1)",
        " =1",
        "+ve",
        "+44 20 7946",
        "-1e-05",
        "-1,5",
        "-5%",
        "%fat",
        "-",
    ]
    written = pd.read_csv(io.BytesIO(frame_to_csv(pd.DataFrame({"=name": texts, "n": -1.5}))))
    assert list(written["'=name"]) == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert set(written["n"]) == {-1.5}


def test_a_workbook_has_real_numbers_and_dates_but_no_formulas():
    table = read_table(b"id;x;day;label\n007;-1,5;2024-01-31;=1+1\n7;2;2024-02-01;1.10\n")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(table_to_xlsx(table, codes=["id", "label"])))
    _, first, second = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert (first[0], first[1], first[2].day, first[3], second[3]) == ("007", -1.5, 31, "=1+1", "1.10")


def test_a_workbook_keeps_every_line_in_its_place_and_every_character(monkeypatch):
    monkeypatch.setattr(excel, "BATCH_CELLS", 7)
    notes = [
        "a<b & c",
        " padded ",
        "bell\a",
        "_x0041_",
        "2024-02-30",
        "",
        "two\r\nlines",
        "2024-02-03 04:05:06",
    ]
    rows = [f'{n},"{note}",{"ab"[n % 2]}' for n, note in enumerate(notes)]
    lines = ["Study,,,wide", "n,note,label", *rows[:4], "", "Subtotal,,", *rows[4:], "Total,,"]
    table = read_table("\n".join(lines).encode())
    again = read_table(table_to_xlsx(table))
    assert cells(again) == cells(table) and list(again.text("note")) == notes
    assert [(line.line, line.cells[0]) for line in again.skipped] == [
        *((1, "Study"), (7, ""), (8, "Subtotal"), (13, "Total"))
    ]
