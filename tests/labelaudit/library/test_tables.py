import io

import numpy as np
import pandas as pd
import pytest

from labelaudit.library.tables import TableWarning, load, load_corrected, load_new_rows
from pipelines.errors import InputError
from pipelines.examples import posture_table

FRAME = pd.DataFrame(
    {
        "id": ["007", "7", "8", "9", "10", "11"],
        "age": [30, 41, 52, 63, 74, 85],
        "side": ["left", "right"] * 3,
        "label": ["None", "NA", "0", "None", "NA", "0"],
    }
)


def told(frame, **options):
    remarks = []
    return load(frame, label="label", notify=remarks.append, **options)[0], " ".join(remarks)


def test_a_clean_file_means_what_it_means_to_pandas(tmp_path):
    example = posture_table(subjects=80)
    example.table.drop(columns=example.id).to_csv(tmp_path / "t.csv", index=False)
    expected = pd.read_csv(tmp_path / "t.csv")
    data, _ = load(tmp_path / "t.csv", label="hyperkyphosis")
    assert list(data.labels[0].codes) == list(pd.factorize(expected.pop("hyperkyphosis"), sort=True)[0])
    types = {name: float if dtype.kind in "if" else "category" for name, dtype in expected.dtypes.items()}
    pd.testing.assert_frame_equal(data.features, expected.astype(types))


def test_ids_and_labels_are_text(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    data, _ = told(tmp_path / "t.csv", id="ID")
    assert (list(data.ids[:2]), data.labels[0].classes) == (["007", "7"], ("0", "NA", "None"))


def test_spellings_merge_and_are_reported():
    data, remarks = told(FRAME.assign(label=["1", "1.0", "10", "2", "?", "1"]))
    assert (data.labels[0].classes, list(data.labels[0].codes)) == (("1", "2", "10"), [0, 0, 2, 1, -1, 0])
    assert "'1.0' as '1'" in remarks
    assert "no label, so not audited, on row 5" in remarks


def test_genotypes_are_not_one_category():
    data, _ = told(FRAME.assign(side=["AA", "Aa", "aa"] * 2))
    assert list(data.features["side"].cat.categories) == ["AA", "Aa", "aa"]


def test_a_left_out_column_is_a_warning_by_default():
    with pytest.warns(TableWarning, match="'id': it looks like an id"):
        assert list(load(FRAME.assign(label=["a", "b"] * 3), label="label")[0].features) == ["age", "side"]


def test_a_likely_missing_code_is_pointed_out():
    frame = FRAME.assign(age=[30, 41, 52, 63, -999, 85])
    assert "-999 counts as a value" in told(frame)[1]
    assert np.isnan(told(frame, missing=["-999"])[0].features["age"][4])


def test_codes_can_be_declared_categorical():
    data, _ = told(FRAME, features="age,side", categorical=["age"])
    assert list(data.features.select_dtypes("category")) == ["age", "side"]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME, {"ignore": ["agee"]}, "no column 'agee'. Did you mean 'age'"),
        (FRAME, {"id": "side"}, "'left' in column 'side' is on row 1 and again on row 3"),
        (FRAME, {"features": ["age", "label"]}, "both a label and a feature"),
        (FRAME, {"ignore": ["age", "side"]}, "No feature column"),
        (FRAME, {"numeric": ["side"]}, "holds no numbers"),
        (FRAME.assign(label="a"), {}, "only the class 'a'"),
        (FRAME.assign(label=["a", "b"] * 3), {"positive": "c"}, "There are 'a', 'b'"),
        (FRAME.assign(day="2024-01-31"), {"features": ["day"]}, "holds dates"),
        (pd.DataFrame({"x": [0.5, 1.5] * 30, "label": range(60)}), {}, "60 different values in 60 rows"),
    ],
)
def test_mistakes_name_the_column(frame, options, message):
    with pytest.raises(InputError, match=message):
        told(frame, **options)


def test_a_misspelt_keyword_is_not_swallowed():
    with pytest.raises(TypeError, match="grup"):
        told(FRAME, grup="side")


@pytest.mark.parametrize(("codec", "separator"), [("cp1251", ":"), ("utf-8-sig", ":"), ("utf-8", ",")])
def test_a_corrected_file_may_be_the_patched_original_or_a_conversion(codec, separator):
    frame, options = FRAME.assign(label=["да", "нет"] * 3), {"encoding": "cp1251", "separator": ":"}
    corrected = frame.assign(label=["нет"] * 5 + ["да"]).to_csv(index=False, sep=separator).encode(codec)
    assert list(load_corrected(corrected, told(frame, id="id")[0], **options)["label"]) == [1] * 5 + [0]


def test_corrected_labels_are_matched_by_id():
    data, _ = told(FRAME, id="id")
    corrected = pd.DataFrame({"id": ["7", "007"], "label": ["none ", ""]})
    assert list(load_corrected(corrected, data)["label"]) == [2, 2, 0, 2, 1, 0]


@pytest.mark.parametrize(
    ("corrected", "message"),
    [
        (FRAME[::-1], "'age' differs from the original on row 1"),
        (FRAME[:4], "4 rows and the original has 6"),
        (FRAME.assign(label="new"), "'new' on row 1 is not a class"),
    ],
)
def test_corrected_labels_that_do_not_fit_are_refused(corrected, message):
    with pytest.raises(InputError, match=f"The corrected table: .*{message}"):
        load_corrected(corrected, told(FRAME)[0])


def test_lines_skipped_in_the_original_are_not_skipped_in_a_traced_export(tmp_path):
    FRAME.assign(**{"label": "0", "label (source)": "changed by tiebreak"}).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert set(load_corrected(tmp_path / "t.csv", told(FRAME, id="id")[0], skip_lines=[2])["label"]) == {0}


def test_new_rows_take_the_known_categories():
    remarks = []
    new = pd.read_csv(io.StringIO("Side,age\nRIGHT,50\nboth,\n"))
    features = load_new_rows(new, told(FRAME)[0], {}, notify=remarks.append).features
    assert (list(features), list(features["side"].cat.codes)) == (["age", "side"], [1, -1])
    assert "'both'" in remarks[0]
