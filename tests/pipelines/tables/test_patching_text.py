"""A text file comes back as the bytes that were uploaded, but for the decided cells."""

import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.labelled import LabelColumn
from pipelines.tables.corrections import find_changes, patch_upload
from pipelines.tables.formats.changes import NotPatchableError
from pipelines.tables.options import ReadOptions
from pipelines.tables.reader import read_table
from tests.support.decisions import changes_of, patched

ROWS = 10
CLASSES = ["None", "0", "müde", "a;b", "a, b", 'so "so"', "-1", "+ve", "-ve", "two words"]
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t| "),
        "newline": st.sampled_from(["\n", "\r\n", "\r"]),
        "codec": st.sampled_from(["utf-8", "cp1252", "\ufeffutf-8", "\ufeffutf-16-le", "\ufeffutf-16-be"]),
        "quote_all": st.booleans(),
        "label_at": st.integers(0, 3),
        "has_title": st.booleans(),
        "gap": st.sampled_from([None, [""], [""] * 4]),
        "ends_line": st.booleans(),
    }
)


def saved(labels, notes, separator, newline, codec, quote_all, label_at, has_title, gap, ends_line):
    def typed(cell):
        needs_quotes = not cell or any(mark in cell for mark in f'"\n{separator}')
        return '"' + cell.replace('"', '""') + '"' if quote_all or needs_quotes else cell

    rows = [["id", "x", "note"], *([f"{n:03}", f"-{n}.50", note] for n, note in enumerate(notes))]
    for row, label in zip(rows, ["label", *labels], strict=True):
        row.insert(label_at, label)
    lines = ["Études"] * has_title + [separator.join(map(typed, row)) for row in rows]
    if gap:
        lines.insert(-3, separator.join(gap))
    mark = "\ufeff" * codec.startswith("\ufeff")
    return (mark + newline.join(lines) + newline * ends_line).encode(codec.removeprefix("\ufeff"))


@settings(derandomize=True, database=None, max_examples=80, deadline=None)
@given(
    dialect=DIALECTS,
    notes=st.lists(st.text("ab é=+-@',;\t\"\n07", max_size=6), min_size=ROWS, max_size=ROWS),
    classes=st.lists(st.sampled_from(CLASSES), min_size=2, max_size=3, unique=True),
    rows=st.sets(st.integers(0, ROWS - 1)),
)
def test_the_corrected_file_is_the_upload_as_if_typed_with_the_decided_labels(dialect, notes, classes, rows):
    given, decided = (
        [classes[(n + (n in moved)) % len(classes)] for n in range(ROWS)] for moved in ((), rows)
    )
    upload = saved(given, notes, **dialect)
    options = {"separator": dialect["separator"]}
    assert patched(upload, {}, **options).content == upload
    corrected = patched(upload, {row: decided[row] for row in rows}, **options)
    assert (corrected.content, corrected.notes) == (saved(decided, notes, **dialect), [])


def test_a_label_takes_the_usual_spelling_and_keeps_its_padding():
    upload = b"x, label\n1, Sick  \n2, well  \n3, SICK.\n4, Sick  \n\nTotal,\n"
    assert patched(upload, {1: "Sick"}).content == upload.replace(b"well", b"Sick")


def test_only_calls_and_outside_links_are_neutralised_and_counted():
    harmless = ["+ve", "-ve (weak)", "+44 (0)20 7946 0000", "-", "@home", "=1+1", "'=SUM(A1)"]
    active = ["=SUM(A1)", "+cmd|' /c calc'!A0", "@SUM(1)", " -2+ABS(3)", "='[other.xlsx]a'!A1"]

    def file(cells):
        return "".join(["n,note,label\n", *(f"{n},{cell},{'ab'[n % 2]}\n" for n, cell in enumerate(cells))])

    corrected = patched(file(harmless + active).encode(), {})
    assert corrected.content.decode() == file(harmless + [f"'{cell}" for cell in active])
    assert corrected.notes[0].startswith("5 cells")
    assert list(read_table(corrected.content).text("note"))[-5:] == active


def test_a_label_that_the_encoding_lacks_turns_the_file_into_utf8():
    upload = "x,label\n1,müde\n2,wach\n3,müde\n4,wach\n"
    corrected = patched(upload.encode("cp1252"), {3: "žádný ů"})
    assert corrected.content == upload.replace("4,wach", "4,žádný ů").encode("utf-8-sig")
    assert "now UTF-8" in corrected.notes[0]


@pytest.mark.parametrize(
    ("codec", "one", "other"), [("gbk", "健康", "患病"), ("cp1251", "да", "нет"), ("shift_jis", "表", "ソ")]
)
def test_a_named_encoding_is_kept(codec, one, other):
    upload = f"x,label\n1,{one}\n2,{other}\n3,{one}\n4,{other}\n"
    corrected = patched(upload.encode(codec), {0: other}, encoding=codec).content
    assert corrected == upload.replace(f"1,{one}", f"1,{other}").encode(codec)


def test_row_names_and_gzip_are_kept():
    text = b'"x" "label"\n"1" 1.5 "a"\n"2" 2.5 "b"\n"3" 3.5 "a"\n"4" 4.5 "b"\n'
    table = read_table(upload := gzip.compress(text))
    assert patch_upload(upload, table, [], gzipped=True).content == upload
    corrected = patch_upload(upload, table, changes_of(table, {2: "b"}), gzipped=True).content
    assert gzip.decompress(corrected) == text.replace(b'3.5 "a"', b'3.5 "b"')


def test_an_earlier_reading_keeps_its_rows_and_classes():
    """As 0.1.0 read this file: the questions were a row, and -999 was a class."""
    upload = b"x,label\nHow old are you?,Are you well?\n1,0\n2,1\n3,-999\n4,0\n5,1\n"
    stored = read_table(upload, ReadOptions(keep_lines=[2]))
    frozen = LabelColumn("label", ("-999", "0", "1", "Are you well?"), np.array([3, 1, 2, 0, 1, 2]))
    changes = find_changes(stored, [frozen], [replace(frozen, codes=np.array([3, 0, 2, 2, 1, 2]))])
    expected = upload.replace(b"1,0", b"1,-999").replace(b"3,-999", b"3,1")
    assert patch_upload(upload, stored, changes).content == expected


def test_a_cell_that_is_not_where_the_table_says_is_never_overwritten():
    table = read_table(upload := b"x,label\n1,a\n2,b\n3,a\n4,b\n")
    with pytest.raises(NotPatchableError):
        patch_upload(upload.replace(b"1,a", b"a,1"), table, changes_of(table, {0: "b"}))


@pytest.mark.parametrize(("one", "other", "new"), [("müde", "wach", "tot"), (0, 1, 2), (True, False, False)])
@pytest.mark.parametrize("is_array", [False, True])
def test_json_keeps_its_layout_and_types(one, other, new, is_array):
    def file(labels):
        rows = [{"more": {"label": "}"}, "label": label, "x": n / 10} for n, label in enumerate(labels)]
        return (json.dumps(rows, indent=1) if is_array else "\r\n".join(map(json.dumps, rows))).encode()

    corrected = patched(file([one, other, one, other]), {1: str(one), 2: str(new)})
    assert corrected.content == file([one, one, new, other])


def test_arff_keeps_its_comments_and_declares_a_new_class():
    upload = b"% ours\n@relation r\n@attribute x real\n@attribute label {a,'b b'}\n@data\n"
    upload += b"1,a % first\n?,'b b'\n\n3,a\n"
    expected = upload.replace(b"1,a", b"1,'b b'").replace(b"3,a", b"3,c").replace(b"'}", b"',c}")
    assert patched(upload, {0: "b b", 2: "c"}).content == expected
