"""SPSS, Stata and Parquet files come back with their codes, labels, missing values and types."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from pipelines.tables.formats.statistical.patch import REWRITTEN
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_label
from tests.support.decisions import patched

ROWS = 23
GRADES = {1: "mild", 2: "moderate", 3: "grave"}
FRAME = pd.DataFrame(
    {
        "id": 12_345_678_900.0 + np.arange(ROWS),
        "note": ["é" * (9 * n) for n in range(ROWS)],
        "pain": [(0.5, 97, 99, np.nan, 3)[n % 5] for n in range(ROWS)],
        "label": [1.0 + n % 3 for n in range(ROWS - 1)] + [98.0],
        "word": [("yes", "not at all")[n % 2] for n in range(ROWS)],
    }
)
KEPT = ("variable_value_labels", "missing_ranges", "column_labels", "variable_measure", "notes", "file_label")


def spss(folder, **packing):
    pyreadstat.write_sav(
        FRAME,
        folder / "table",
        file_label="Wave 2",
        note="Checked twice",
        column_labels={"pain": "Pain at rest"},
        variable_value_labels={"label": GRADES | {4: "fatal", 98: "refused"}},
        missing_ranges={"pain": [{"lo": 97, "hi": 99}], "label": [98]},
        variable_measure={"label": "ordinal"},
        **packing,
    )
    return (folder / "table").read_bytes()


def stata(version, **options):
    frame = FRAME[:-1].astype({"label": "int8", "pain": "float32"}).assign(note="none")
    frame.to_stata(
        content := io.BytesIO(), write_index=False, version=version, value_labels={"label": GRADES}, **options
    )
    return content.getvalue()


def assert_only_changed(read, upload, corrected, column, values, kept=KEPT):
    (expected, before), (found, after) = (
        read(io.BytesIO(one), user_missing=True) for one in (upload, corrected)
    )
    for row, value in values.items():
        expected.loc[row, column] = value
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert [getattr(after, name) for name in kept] == [getattr(before, name) for name in kept]
    return after


def test_spss_has_its_classes_in_order_and_its_long_ids_in_digits(tmp_path):
    table = read_table(spss(tmp_path))
    label = read_label(table, "label")
    assert (label.classes, label.codes[-1]) == (("mild", "moderate", "grave"), -1)
    assert table.text("id")[0] == "12345678900"


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}], ids=str)
def test_spss_changes_only_the_decided_codes(tmp_path, packing):
    upload = spss(tmp_path, **packing)
    assert patched(upload, {}).content == upload
    for column, decided, stored in [
        ("label", {0: "grave", 1: "fatal", 21: "moderate"}, {0: 3, 1: 4, 21: 2}),
        ("word", {0: "not at all", 1: "yes", 22: "maybe"}, {0: "not at all", 1: "yes", 22: "maybe"}),
    ]:
        corrected = patched(upload, decided, column)
        assert REWRITTEN not in corrected.notes and corrected.content[:176] == upload[:176]
        assert_only_changed(pyreadstat.read_sav, upload, corrected.content, column, stored)


@pytest.mark.parametrize(("version", "order"), [(114, "<"), (114, ">"), (117, "<"), (118, ">"), (119, "<")])
def test_stata_changes_one_byte_for_each_decision(version, order):
    upload = stata(version, byteorder=order)
    corrected = patched(upload, {0: "grave", 21: "moderate"}).content
    assert sum(old != new for old, new in zip(upload, corrected, strict=True)) == 2
    assert_only_changed(pyreadstat.read_dta, upload, corrected, "label", {0: 3, 21: 2})


@pytest.mark.parametrize("format", ["sav", "dta"])
def test_a_label_that_needs_a_code_or_more_room_has_the_file_written_anew(tmp_path, format):
    upload, read = spss(tmp_path) if format == "sav" else stata(118), getattr(pyreadstat, f"read_{format}")
    corrected, code = patched(upload, {0: "unsure"}), 5 if format == "sav" else 4
    about = assert_only_changed(read, upload, corrected.content, "label", {0: code}, KEPT[1:])
    assert about.variable_value_labels["label"].items() >= (GRADES | {code: "unsure"}).items()
    assert "written anew" in corrected.notes[0]
    longer = {0: "only on some days of the week"}
    assert_only_changed(read, upload, patched(upload, longer, "word").content, "word", longer)


@pytest.mark.parametrize(
    ("codes", "names", "missing", "new"),
    [
        ([0.0, 1.0], None, [9], "9"),
        ([0.0, 1.0], None, [9], "unsure"),
        ([1.0, 2.0], {1: "a", 2: "b"}, [{"lo": 3, "hi": float("inf")}], "007"),
        (["m", "f"], {"m": "male", "f": "female"}, ["x"], "x"),
        (["m", "f"], {"m": "male", "f": "female"}, ["x"], "f"),
    ],
)
def test_a_new_class_takes_no_code_that_means_something_else(tmp_path, codes, names, missing, new):
    frame, path = pd.DataFrame({"x": range(6), "label": codes * 3}), tmp_path / "table"
    pyreadstat.write_sav(
        frame, path, variable_value_labels=names and {"label": names}, missing_ranges={"label": missing}
    )
    corrected = patched(path.read_bytes(), {0: new})
    assert list(read_table(corrected.content).text("label")) == [new, *read_table(path).text("label")[1:]]
    assert f"{new!r} has the code" in corrected.notes[-1]


def test_a_class_whose_own_code_is_declared_missing_says_so(tmp_path):
    notes = patched(spss(tmp_path), {0: "refused"}).notes
    assert notes == ["In label, 'refused' has the code 98, which the file declares missing."]


def test_a_stata_file_that_is_written_anew_keeps_its_kinds_of_missing(tmp_path):
    frame = pd.DataFrame({"pain": [1, "a", 2, "b"], "label": [1, 2, "a", 1]})
    tags, names = {"pain": ["a", "b"], "label": ["a"]}, {"label": {1: "well", 2: "ill"}}
    pyreadstat.write_dta(frame, tmp_path / "table", missing_user_values=tags, variable_value_labels=names)
    corrected = patched(upload := (tmp_path / "table").read_bytes(), {0: "unsure"}).content
    assert_only_changed(pyreadstat.read_dta, upload, corrected, "label", {0: 3}, ["missing_user_values"])


def test_parquet_with_a_repeated_name_and_a_dictionary_of_bytes():
    columns = [pa.array([b"\xff", b"a"] * 2).dictionary_encode(), list("abab"), list("xyxy")]
    pq.write_table(pa.table(columns, ["scan", "label", "label"]), upload := io.BytesIO())
    after = pq.ParquetFile(io.BytesIO(patched(upload.getvalue(), {0: "y"}, "label (2)").content)).read()
    assert [column.to_pylist() for column in after.columns] == [[b"\xff", b"a"] * 2, [*"abab"], [*"yyxy"]]


@pytest.mark.parametrize(
    ("labels", "new", "stored"),
    [
        (pd.Categorical(["low", "high"] * 2, ["low", "high"], ordered=True), "mid", "mid"),
        (pd.array([0, 1] * 2, "Int8"), "2", 2),
        (pd.array([0, 1] * 2, "Int8"), "unsure", "unsure"),
        ([False, True] * 2, "True", True),
    ],
)
def test_parquet_keeps_its_types_lists_and_bytes(labels, new, stored):
    frame = pd.DataFrame({"scan": [b"\xff\x00"] * 4, "curve": [list(range(2000))] * 4, "label": labels})
    upload = frame.set_axis(pd.Index([7, 5, 3, 1], name="id")).to_parquet()
    table = read_table(upload)
    assert [table.column(name).kind for name in ("scan", "curve")] == ["text", "text"]
    assert table.text("curve")[0] == str(list(range(2000)))

    corrected = patched(upload, {0: new})
    before, after = (pq.read_table(pa.BufferReader(one)) for one in (upload, corrected.content))
    assert after.drop("label").equals(before.drop("label"))
    assert pd.read_parquet(io.BytesIO(corrected.content))["label"].iloc[0] == stored
    if new == "unsure":
        assert "now text" in corrected.notes[0]
    else:
        assert after.schema.equals(before.schema) and after["label"][1:].to_pylist() == list(labels[1:])
