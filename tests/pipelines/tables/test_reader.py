"""One small table, saved in many ways, must always mean the same."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from pipelines.errors import InputError, Question
from pipelines.inputs.kind import PlainColumns
from pipelines.roles.data import prepare
from pipelines.roles.proposal import propose_roles
from pipelines.roles.record import RoleOptions
from pipelines.tables import limits
from pipelines.tables.options import ReadOptions
from pipelines.tables.packed import pack_table, unpack_table
from pipelines.tables.reader import read_table

HEADER = ["id", "age", "größe", "sex", "label"]
ROWS = [
    [
        f"P{n:02}",
        str(20 + 3 * n),
        f"{150.5 + n}",
        ("male", "female")[n % 2],
        ("gesund", "müde", "None")[n % 3],
    ]
    for n in range(15)
]


def csv(rows=ROWS, header=HEADER, separator=",", newline="\n"):
    return "".join(separator.join(row) + newline for row in [header, *rows] if row is not None)


def xlsx(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return content.getvalue()


def read(content, **options):
    return read_table(content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def meaning(table):
    data = prepare(table, propose_roles(table, RoleOptions(["label"], "id"), PlainColumns()).roles)
    label = data.labels[0]
    return list(data.ids), data.features.to_numpy().tolist(), [label.classes[code] for code in label.codes]


EXPECTED = [r[0] for r in ROWS], [[int(r[1]), float(r[2]), r[3]] for r in ROWS], [r[4] for r in ROWS]
FRAME = pd.DataFrame(ROWS, columns=HEADER).astype({"age": int, "größe": float})
CELLS = [HEADER, *FRAME.to_numpy().tolist()]
SAVINGS = {
    "clean": csv(),
    "German": csv(separator=";", newline="\r\n").replace(".", ",").encode("cp1252"),
    "tabs in UTF-16": csv(separator="\t").encode("utf-16"),
    "byte-order mark": csv().encode("utf-8-sig"),
    "old Mac": csv(newline="\r"),
    "aligned with spaces": csv(separator="   "),
    "quoted after a space": csv([[f'"{cell}"' for cell in row] for row in ROWS], separator=", "),
    "gzip": gzip.compress(csv().encode()),
    "separator line": "sep=|\n" + csv(separator="|"),
    "title and details": "Study of 2024, wave 2\nExported,2024-05-01\n\n" + csv(),
    "group names": "Who,Body,Body,Body,Finding\n" + csv(),
    "units": csv([["", "years", "cm", "", ""], *ROWS]),
    "dashes for units": csv([["", "-", "-", "", ""], *ROWS]),
    "two blocks": csv([*ROWS[:7], [""] * 5, ["Second site", "", "", "", ""], HEADER, *ROWS[7:]]),
    "subtotal": csv([*ROWS[:7], ["Subtotal", "203", "", "", ""], *ROWS[7:]]),
    "footer": csv([*ROWS, ["Mean", "41", "157.5", "", ""], ["SD", "13", "4.5", "", ""], [], ["Source: us"]]),
    "empty columns": csv([["", *row, ""] for row in ROWS], ["", *HEADER, ""]),
    "separator after the rows only": csv([[*row, ""] for row in ROWS]),
    "padding and case": csv([*ROWS[:-1], ["P14 ", " 62", "164.5 ", "Male", " NONE."]], ["ID ", *HEADER[1:]]),
    "xlsx with a title and notes": xlsx(Notes=[["Read me"]], Data=[["Study"], [], *CELLS]),
    "Parquet": FRAME.to_parquet(),
    "DataFrame indexed by id": FRAME.set_index("id"),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_every_saving_means_the_same(name):
    table = read(SAVINGS[name])
    assert meaning(table) == EXPECTED
    assert meaning(unpack_table(pack_table(table))) == EXPECTED


def test_spss_applies_value_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"pain": [0, 3, 5, 7, 10, 99], "label": [1, 2, 1, 2, 1, 2]}, dtype=float)
    labels = {"label": {1: "well", 2: "ill"}, "pain": {0: "none", 10: "worst"}}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"pain": [99]}
    )
    table = read_table(tmp_path / "a.sav")
    assert list(table.text("label")[:2]) == ["well", "ill"]
    np.testing.assert_array_equal(table.column("pain").numbers, [0, 3, 5, 7, 10, np.nan])


def test_lines_count_through_cells_that_span_lines():
    table = read('Title\nx,note,label\n1,"two\nlines",a\n\n2,,b\n3,,a\n4,,b\n')
    assert table.lines.tolist() == [3, 6, 7, 8]
    assert [(line.line, line.reason) for line in table.skipped] == [(1, "above the header"), (5, "empty")]


def test_a_workbook_keeps_its_row_numbers():
    assert read(xlsx(Data=[[], [], *[["", *row] for row in CELLS]])).lines[0] == 4


@pytest.mark.parametrize(
    "last",
    [
        ["P99", "", "", "", ""],
        ["Max", "30", "170.5", "other", "new"],
        ["Total", "30", "170.5", "male", "gesund"],
        ["", "", "", "", "gesund"],
    ],
)
def test_an_odd_last_row_is_still_data(last):
    assert len(read(csv([*ROWS, last]))) == len(ROWS) + 1


def test_lines_can_be_kept_or_skipped_on_request():
    content = csv([*ROWS, ["Total", "1", "2", "", ""]])
    assert read(content, keep_lines=[17], skip_lines=[2]).lines.tolist() == list(range(3, 18))


def test_numbers_can_be_column_names():
    rows = [[str(n), str(n * 2), str(n % 2)] for n in range(9)]
    assert read(csv(rows, ["400", "410", "label"])).names == ["400", "410", "label"]


def test_repeated_and_absent_names_become_unique():
    assert read("x,x,,x (2)\n1,2,3,4\n5,6,7,8\n").names == ["x", "x (3)", "column_3", "x (2)"]


@pytest.mark.parametrize("rows", [ROWS, [row[3:] for row in ROWS] + [["male", "other"]]])
def test_a_file_without_a_header_is_a_question(rows):
    with pytest.raises(Question, match="header=0"):
        read(csv(rows, None))
    assert len(read(csv(rows, None), header=0)) == len(rows)


def test_two_tables_in_a_workbook_are_a_question():
    content = xlsx(First=CELLS, Second=CELLS[:11])
    with pytest.raises(Question, match="sheet="):
        read(content)
    assert len(read(content, sheet="second")) == 10


def test_another_encoding_can_be_named():
    assert (
        read("x,label\n1,žena\n2,muž\n3,dítě\n".encode("cp1250"), encoding="cp1250").text("label")[2]
        == "dítě"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (csv([*ROWS[:4], [*ROWS[4], "extra"], *ROWS[5:]]), "Line 6 has 6 cells"),
        (csv([*ROWS, ["P15", "30"]]), "Line 17 has 2 cells"),
        (csv(header=HEADER[1:]), "header on line 1 has 4 cells"),
        (csv([*ROWS[:2], [*ROWS[2][:4], '"None'], *ROWS[3:]]), "Line 4 has a quote"),
        (csv([]), "no data rows"),
        (" \n", "empty"),
        ('[{"x": 1, "label": "a"}]', "JSON"),
        (bytes(range(256)), "not text"),
        (csv().encode("utf-16-le"), "UTF-16"),
        (gzip.compress(csv().encode())[:-9], "damaged"),
        (xlsx(Data=CELLS)[:900], "damaged"),
        (FRAME.to_parquet()[:-9], "damaged"),
        (b"$FL2 nonsense", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "file",
)
def test_a_broken_file_gets_one_line_naming_the_cause(content, message):
    with pytest.raises(InputError, match=message) as error:
        read(content)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", csv()),
        ("MAX_ROWS", csv()),
        ("MAX_COLUMNS", csv()),
        ("MAX_CELLS", FRAME),
        ("MAX_UNPACKED_BYTES", SAVINGS["gzip"]),
        ("MAX_UNPACKED_BYTES", xlsx(Data=CELLS)),
        ("MAX_UNPACKED_BYTES", SAVINGS["Parquet"]),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "file",
)
def test_limits_refuse(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match="limit"):
        read(content)


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_loaded():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/></worksheet>'
        )
    with pytest.raises(InputError, match="XFD1048576"):
        read(content.getvalue())
