import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from pipelines.errors import InputError
from pipelines.tables.corrections import find_changes, patch_upload
from pipelines.tables.dictionary.record import Display
from pipelines.tables.options import ReadOptions
from pipelines.tables.readable import readable
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_label, read_numbers
from tests.support.registry import API_HEADINGS, DICTIONARY, DOWNLOAD_HEADINGS, FIELDS, as_csv, dictionary_of

RAW = b"""record_id,redcap_event_name,mrn,sex,signs___1,signs___2,signs____1,bili,stage,visit_complete
1,baseline_arm_1,7001,2,1,1,0,1.5,4,2
1,year_1_arm_1,7001,1,0,0,1,2.5,3,2
2,baseline_arm_1,7002,2,0,0,0,3.5,1,0
"""
LABELLED = """Record ID,Event Name,Hospital number,Sex:,Signs (choice=Ascites),Signs (choice=Spiders),\
Signs (choice=Ödem),Bilirubin,Histologic stage,Complete?
1,Baseline,7001,Female,Checked,Checked,Unchecked,1.5,Cirrhosis,Complete
1,Year 1,7001,Male,Unchecked,Unchecked,Checked,2.5,"Septal, bridging",Complete
2,Baseline,7002,Female,Unchecked,Unchecked,Unchecked,3.5,Portal,Incomplete
""".encode()
EXPECTED = {
    ("Record ID", ""): ["1", "1", "2"],
    ("Sex", ""): ["Female", "Male", "Female"],
    ("Signs", ""): ["Ascites, Spiders", "Ödem", "none ticked"],
    ("Bilirubin", "mg/dl"): ["1.5", "2.5", "3.5"],
    ("Histologic stage", ""): ["Cirrhosis", "Septal, bridging", "Portal"],
}


def seen(table):
    names = [name for name in table.names if not table.about(name).left_out]
    return {(line.name, line.unit): line.texts for line in readable(table, names, range(len(table)))}


def described(cells, *fields, **options):
    return read_table(pd.DataFrame(cells), ReadOptions(**options), dictionary_of(*fields))


def workbook():
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as book:
        pd.read_csv(io.BytesIO(RAW)).to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame(FIELDS, columns=DOWNLOAD_HEADINGS).to_excel(book, sheet_name="Fields", startrow=2)
    return content.getvalue()


SAVED = {
    "download": DICTIONARY,
    "api": as_csv([API_HEADINGS, *FIELDS]),
    "german excel": as_csv([DOWNLOAD_HEADINGS, *FIELDS], ";", "cp1252"),
    "r": as_csv([API_HEADINGS, *([cell or "NA" for cell in field] for field in FIELDS)]),
    "workbook": workbook(),
    "frame": pd.read_csv(io.BytesIO(DICTIONARY)),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("export", [RAW, LABELLED], ids=["raw", "labels"])
def test_every_way_of_saving_the_two_files_reads_alike(export, saved):
    table = read_table(export, None, SAVED[saved])
    assert seen(table) == EXPECTED and not table.dictionary.remarks
    label = read_label(table, table.names[-2])
    assert label.classes == ("Portal", "Septal, bridging", "Cirrhosis")
    assert label.choices == ("Portal", "Periportal", "Septal, bridging", "Cirrhosis")


def test_the_header_alone_tells_checkboxes_and_bookkeeping():
    assert seen(read_table(RAW))["signs", ""] == ["1, 2", "-1", "none ticked"]
    assert seen(read_table(LABELLED))["Signs", ""] == EXPECTED["Signs", ""]
    for export in (RAW, LABELLED):
        table = read_table(export)
        assert [name for name in table.names if table.about(name).left_out] == [
            table.names[1],
            table.names[-1],
        ]
    other = read_table(pd.DataFrame({"record_id": [1, 2], "course_complete": [0, 1], "a___b": [3, 4]}))
    assert not other.dictionary.fields


@pytest.mark.parametrize(
    ("field", "cells", "kind", "texts", "display"),
    [
        (["radio", "A", "-1, Worse | x, <i>Same</i>"], ["-1", "x"], "category", ["Worse", "Same"], ["A"]),
        (["radio", "A", "1, 0 | 2, 1 | 3, 2"], ["1", "3"], "category", ["0", "2"], ["A"]),
        (["radio", "A", "1, 0 | 2, 1 | 3, 2"], ["0", "2"], "category", ["0", "2"], ["A"]),
        (["radio", "A", "1, Other | 2, other"], ["1", "2"], "category", ["Other (1)", "other (2)"], ["A"]),
        (["dropdown", "A", "1, <5 mm | 2, >5 mm"], ["1.0", "2"], "category", ["<5 mm", ">5 mm"], ["A"]),
        (["yesno", "A&amp;B<br>{other}"], ["1", "0"], "category", ["Yes", "No"], ["A&B"]),
        (["truefalse", "A"], ["1", "0"], "category", ["True", "False"], ["A"]),
        (["calc", "A", "[b]/2", "kg/m<sup>2</sup>"], ["1", "2"], "number", ["1", "2"], ["A", "kg/m^2"]),
        (["slider", "A", "none | | worst"], ["0", "70"], "number", ["0", "70"], ["A", "", "none to worst"]),
        (["notes", "A", "", "As dictated"], ["x", "x"], "text", ["x", "x"], ["A", "", "As dictated"]),
        (["text", "A", "", "D-M-Y", "date_dmy"], ["20200102"] * 2, "date", ["20200102"] * 2, ["A"]),
        (["text", "A", "", "in cm", "integer"], ["UNK", "7"], "number", ["UNK", "7"], ["A", "cm"]),
        (["file", "A"], ["[document]", ""], "text", ["[document]", ""], ["A"]),
    ],
)
def test_each_type_of_field(field, cells, kind, texts, display):
    table = described({"x": cells}, ["x", *field])
    assert (table.column("x").kind, list(table.text("x"))) == (kind, texts)
    assert table.about("x").display == Display(*display)


def test_codes_can_still_be_read_as_numbers_or_declared_missing():
    table = described({"x": [1, 2, -9]}, ["x", "radio", "X", "1, A | 2, B | -9, Not asked"], missing=["-9"])
    assert list(read_numbers(table, "x")[:2]) == [1, 2]
    assert read_label(table, "x").classes == read_label(table, "x").choices == ("A", "B")


def test_classes_keep_the_order_of_their_codes_and_choices_that_of_the_list():
    label = read_label(described({"x": [10, 2]}, ["x", "radio", "X", "10, A | 5, B | 2, C"]), "x")
    assert (label.classes, label.choices) == (("C", "A"), ("A", "B", "C"))


def test_a_recoded_column_gets_no_wrong_words():
    table = described({"sex": [0, 1, 0, 1], "more": 1}, ["sex", "radio", "Sex", "1, Male | 2, Female"])
    assert list(table.text("sex")) == ["0", "1", "0", "1"]
    assert table.dictionary.remarks == [
        "Not in the data dictionary, so read as they stand: 'more'.",
        "Column 'sex': the data dictionary lists '1', '2' but not '0', so none of its words are used.",
    ]


def test_fields_with_one_label_stay_apart_and_an_identifier_among_them_stays_hidden():
    fields = [["a", "text", "Name"], ["b", "text", "Name", "", "", "", "y"], ["c", "text", "Name"]]
    assert list(seen(described({"a": [1], "c": [2]}, *fields))) == [("Name (a)", ""), ("Name (c)", "")]
    assert not seen(described({"Name": ["x"]}, *fields))
    assert (
        "identifier 'b' under another name" in described({"a": [1], "z": [2]}, *fields).dictionary.remarks[0]
    )


@pytest.mark.parametrize(
    ("dictionary", "message"),
    [
        (RAW, "no column “Variable / Field Name”"),
        (b" ", "The data dictionary: The file is empty"),
        (as_csv([API_HEADINGS]), "lists no fields"),
        (b"field_name,field_type\nsex,radio\n", "no column “Field Label”"),
        (dictionary_of(["sex", "radio", "Sex", "Male | Female"]), "line 2 .* 'Male' of 'sex' has no code"),
        (dictionary_of(["sex", "text", "A"], ["sex", "text", "B"]), "Line 3 .* 'sex' again"),
        (dictionary_of(["sex", "Sex", "radio"]), "Line 2 .* field type 'sex'"),
        (DICTIONARY + b"x,visit,radio,X,1, A | 2, B,,,,\n", "Line 11 .* more cells"),
        (dictionary_of(*([name, "text", name] for name in ("record_id", "a", "b"))), "only 'record_id' of"),
        (dictionary_of(["sex", "yesno", "S"], ["stage", "yesno", "T"]), "codes of 'sex', 'stage' are not"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_dictionary_that_does_not_fit_is_refused_with_the_cause(dictionary, message):
    with pytest.raises(InputError, match=message):
        read_table(RAW, None, dictionary)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_files_are_their_own_dictionary(write, tmp_path):
    write(
        pd.DataFrame({"dx": [1, 3, 4], "pain": [0, 4, 6], "s___1": [1, 0, 0]}),
        tmp_path / "file",
        column_labels={"dx": "Diagnosis", "s___1": "Signs (choice=Ascites)"},
        variable_value_labels={"dx": {1: "Gout", 2: "Lupus", 3: "Flu", 4: "Cold"}, "pain": {0: "none"}},
    )
    table = read_table(tmp_path / "file")
    assert seen(table)["Diagnosis", ""] == ["Gout", "Flu", "Cold"]
    assert seen(table)["Signs", ""] == ["Ascites", "none ticked", "none ticked"]
    assert read_label(table, "dx").choices == ("Gout", "Lupus", "Flu", "Cold")
    assert table.about("pain").display.help == "0 = none"
    assert not table.origin.class_orders  # codes alone do not rank diagnoses


@pytest.mark.parametrize("write", [pd.DataFrame.to_excel, pd.DataFrame.to_parquet])
def test_a_corrected_file_keeps_its_codes_also_for_a_choice_that_no_row_had(write):
    write(pd.read_csv(io.BytesIO(RAW)), upload := io.BytesIO(), index=False)
    table = read_table(upload.getvalue(), None, DICTIONARY)
    given = read_label(table, "stage")
    corrected = replace(given, classes=(*given.classes, "Periportal"), codes=np.array([3, 0, 0]))
    patched = patch_upload(upload.getvalue(), table, find_changes(table, [given], [corrected]))
    again = read_table(patched.content)
    assert list(again.text("stage")) == ["2", "1", "1"] and list(again.text("sex")) == ["2", "1", "2"]


def test_a_code_that_spss_declares_missing_is_no_choice(tmp_path):
    labels = {"dx": {1: "Gout", 2: "Flu", 9: "Not asked"}}
    frame = pd.DataFrame({"dx": [1, 2, 9]})
    pyreadstat.write_sav(frame, tmp_path / "a", variable_value_labels=labels, missing_ranges={"dx": [9]})
    assert read_label(read_table(tmp_path / "a"), "dx").choices == ("Gout", "Flu")
