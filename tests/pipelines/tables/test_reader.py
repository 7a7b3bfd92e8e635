"""One small table, saved in many ways, must always mean the same."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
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
from pipelines.tables.remarks import label_remarks, number_remarks
from pipelines.tables.values import read_classes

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


def stata(frame):
    frame.to_stata(content := io.BytesIO(), write_index=False, version=118)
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
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "JSON array": FRAME.to_json(orient="records", indent=2, force_ascii=False),
    "Stata": stata(FRAME),
    "ARFF": "% A study\n@RELATION study\n@attribute id string\n@attribute age numeric\n"
    "@attribute 'größe' real\n@attribute sex {male, female}\n@attribute label {gesund,müde,None}\n@data\n"
    + csv(header=None),
    "questions and codes under the names": csv(
        [
            ["Your number", "How old are you?", "How tall are you?", "sex", "How do you feel today?"],
            [f'"{{""ImportId"":""QID{n}""}}"' for n in range(5)],
            *ROWS,
        ]
    ),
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


def test_sas_transport_files_are_read(tmp_path):
    pyreadstat.write_xport(FRAME.rename(columns={"größe": "height"}), tmp_path / "a.xpt")
    assert meaning(read_table(tmp_path / "a.xpt")) == EXPECTED


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_the_row_names_of_r_get_a_column_of_their_own(separator):
    rows = [[f'"{n}"', *row] for n, row in enumerate(ROWS, 1)]
    table = read(csv(rows, [f'"{name}"' for name in HEADER], separator))
    assert (table.names, list(table.text("label"))) == (["column_1", *HEADER], EXPECTED[2])


def test_empty_quoted_cells_count_between_spaces():
    assert read(csv([[*row, '""'] for row in ROWS], [*HEADER, "note"], " ")).names == [*HEADER, "note"]


def test_descriptions_under_the_names_of_categories_are_no_row():
    rows = [["Which side hurts most?", "Where were you seen?"], *([row[3], row[4]] for row in ROWS)]
    table = read(csv(rows, ["F1", "F2"]))
    assert (table.names, len(table)) == (["F1", "F2"], len(ROWS))


def test_a_title_is_not_joined_to_a_header_that_has_gaps():
    rows = [["Study", *[""] * 5, "Draft"], ["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]
    assert read(xlsx(Data=rows)).names == ["column_1", *HEADER]
    assert read(xlsx(Data=[["Study", *[""] * 5, "Draft"], *CELLS])).names == HEADER


def test_numbered_trials_under_a_merged_name_are_no_row():
    header = [["nr", "Jump", "", "Sprint", "", "label"], ["", 1, 2, 1, 2, ""]]
    table = read(xlsx(Data=[*header, *([n, 30 + n, 33 + n, 5 + n, 6 + n, "ab"[n % 2]] for n in range(12))]))
    assert (table.names[1:5], len(table)) == (["Jump 1", "Jump 2", "Sprint 1", "Sprint 2"], 12)


def test_a_number_in_json_is_no_thousand_beside_texts_with_decimal_commas():
    table = read("".join(f'{{"x": {n}.125, "typed": "{n},7"}}\n' for n in (1, 2, 3)))
    assert list(table.column("x").numbers) == [1.125, 2.125, 3.125]


def test_a_long_id_in_a_workbook_is_written_in_digits():
    assert read(xlsx(Data=[*CELLS, [2e16, *CELLS[1][1:]]])).text("id").iloc[-1] == "2" + "0" * 16


def test_a_header_of_two_merged_rows_is_joined():
    header = [["nr", "Vorher", "", "Nachher", "", "Befund"], ["", "Puls", "Druck", "Puls", "Druck", ""]]
    table = read(
        xlsx(Data=[*header, *([n, 60 + n, 99 + n, 70 + n, 110 - n, "ab"[n % 2]] for n in range(12))])
    )
    assert table.names == ["nr", "Vorher Puls", "Vorher Druck", "Nachher Puls", "Nachher Druck", "Befund"]
    assert len(table) == 12


@pytest.mark.parametrize(
    ("cells", "other", "kind"),
    [
        (["1", "2,4", "1,2", "4"], "0.5", "category"),
        (["1", "2,4", "1,2", "4"], "0,7", "number"),
        (["1", "1,5", "4,5", "5"], "7", "number"),
        (["1", "1,5", "2,3", "-99"], "0.5", "category"),
        (["36", "36,6", "37,2", "38,1"], "0.5", "number"),
    ],
)
def test_ticked_boxes_are_told_from_decimal_commas(cells, other, kind):
    rows = [[cell, other, "ab"[n % 2]] for n, cell in enumerate(cells * 3)]
    assert read(csv(rows, ["answer", "x", "label"], "\t")).column("answer").kind == kind


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "2", "-99"], ("1", "2")),
        (["ja", "nein", ".a"], ("ja", "nein")),
        (["WAHR", "FALSCH", "WAHR", "FALSCH", "1", "0"], ("FALSCH", "WAHR")),
        (["0", "1", "-77", "998"], ("0", "1")),
        (["-7", "0", "7"], ("-7", "0", "7")),
        (["10", "20", "99"], ("10", "20", "99")),
        (["-9", "-3", "3"], ("-9", "-3", "3")),
    ],
)
def test_marks_for_no_label_and_spellings_of_truth_are_no_classes(labels, classes):
    content = csv([[str(n), label] for n, label in enumerate(labels * 4)], ["x", "label"])
    found = read_classes(table := read(content), "label")
    assert found.names == classes
    assert bool(label_remarks(table, "label", found)) == (len(classes) < len(set(labels)))
    assert set(read_classes(read(content, exact_spelling=True), "label").names) == set(labels)


@pytest.mark.parametrize(("mark", "other", "has_remark"), [("-", "ill", True), ("-", "+", False)])
def test_a_dash_among_the_classes_gets_a_remark_unless_it_opposes_a_plus(mark, other, has_remark):
    table = read(csv([[str(n), label] for n, label in enumerate([mark, other] * 4)], ["x", "label"]))
    assert bool(label_remarks(table, "label", read_classes(table, "label"))) == has_remark


@pytest.mark.parametrize(
    ("code", "lowest", "has_remark"), [(-9, 0, True), (-1, 0, True), (-77, 0, True), (-9, -8, False)]
)
def test_a_lone_negative_code_gets_a_remark(code, lowest, has_remark):
    table = read(csv([[str(x), "ab"[x % 2]] for x in (code, *range(lowest, 30))], ["x", "label"]))
    assert bool(number_remarks(table, "x")) == has_remark


def test_a_name_that_is_not_found_in_guessed_text_points_to_the_encoding():
    table = read("x,διάγνωση\n1,ναι\n2,όχι\n3,ναι\n".encode("cp1253"))
    with pytest.raises(InputError, match="garbled") as error:
        table.find("διάγνωση")
    assert error.value.option == "encoding"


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
    content = xlsx(First=CELLS, Second=CELLS[:11], Small=[row[3:] for row in CELLS[:5]], Notes=[["Read me"]])
    with pytest.raises(Question, match="sheet=") as question:
        read(content)
    assert list(question.value.choices) == ["First", "Second", "Small"]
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
        ('{"x": [1, 2], "label": ["a", "b"]}', "one JSON object"),
        ('{"x": 1}\n{"x": 2}\n{"x": ', "Line 3 does not start a whole JSON object"),
        ('// exported\n{"x": 1}\n{"x": 2}', "Line 1 does not start a whole JSON object"),
        (bytes(range(256)), "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\2", "not a table"),
        (csv([[f'"{";".join(row)}"'] for row in [HEADER, *ROWS]], None), "whole line is in quotes"),
        (csv([[f'"{",".join(row)}";;'] for row in [HEADER, *ROWS]], None), "whole line is in quotes"),
        (csv([[f'"{",".join(row)}"'] for row in ROWS]), "whole line is in quotes"),
        ('{"x": "\\ud83d"}\n{"x": "a"}', "half a character"),
        (SAVINGS["ARFF"] + "P15,30\n", "Line 24 has 2 values"),
        (SAVINGS["Stata"][:900], "damaged"),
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


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_huge_cell_is_refused_with_the_limit(quote):
    with pytest.raises(InputError, match="Line 17 has a cell longer than the limit of 4 MB"):
        read(csv([*ROWS, ["P15", "1", "2", quote + "x" * 9_000_000 + quote, "None"]]))


def test_parquet_that_expands_past_the_limit_is_refused_before_it_is_expanded():
    repeated = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"text": repeated}), content := io.BytesIO(), store_schema=False)
    with pytest.raises(InputError, match="limit of 1,024 MB"):
        read(content.getvalue())


def test_a_workbook_whose_repeated_text_expands_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    rows = [["label", "note"], *(["ab"[n % 2], "x" * 30_000] for n in range(40))]
    assert len(read(xlsx(Data=rows[:30]))) == 29
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(xlsx(Data=rows))


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_loaded():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/></worksheet>'
        )
    with pytest.raises(InputError, match="XFD1048576"):
        read(content.getvalue())
