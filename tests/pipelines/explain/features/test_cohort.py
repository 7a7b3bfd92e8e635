from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pipelines.audit.review import Review
from pipelines.explain.features.cohort_section import cohort_section
from pipelines.explain.features.variables import list_variables, number_style
from pipelines.inputs.kind import PlainColumns
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.roles.data import prepare
from pipelines.roles.record import Roles
from pipelines.tables.dictionary.record import Display
from pipelines.tables.reader import read_table
from tests.support.recordings import window_table
from tests.support.registry import DICTIONARY, registry


def unmarked(dictionary):
    fields = {name: replace(each, is_identifier=False) for name, each in dictionary.fields.items()}
    return replace(dictionary, fields=fields)


def cohort(frame, label, dictionary=None, kind=None, display=None, correct=lambda codes: codes, **roles):
    """Its paragraphs, and its listings by name."""
    table = read_table(frame.to_csv(index=False).encode(), dictionary=dictionary)
    roles = Roles((label,), **{"features": tuple(frame.columns.drop(label))} | roles)
    # A dictionary can mark an identifier after a run has used it.
    data = prepare(replace(table, dictionary=unmarked(table.dictionary)), roles)
    review = Review(data.labels[0], None, correct(data.labels[0].codes), None)
    features = pd.concat([data.features, data.contents and data.contents.texts], axis=1)
    variables = list_variables(table, roles, display or {})
    blocks = cohort_section(review, features, variables, roles, kind or PlainColumns(), data.groups).blocks
    paragraphs = " ".join(each for each in blocks if isinstance(each, str))
    return paragraphs, {each.name: each for each in blocks if not isinstance(each, str)}


def lines(listing):
    return [[cell.replace("\xa0", " ").strip() for cell in line] for line in listing.shown.to_numpy()]


def test_the_audited_rows_are_described_by_their_corrected_class():
    frame = pd.DataFrame(
        {
            "age": [20, 30, 40, 50, 60, None, 95],
            "side": ["left", "right", "left", "", "left", "right", "both"],
            "torn": ["no", "no", "yes", "yes", "yes", "yes", ""],
        }
    )
    display = {"age": Display("Age", "years")}
    text, found = cohort(frame, "torn", display=display, correct=lambda _: np.array([0, 0, 0, 1, 1, 1, -1]))
    assert "6 rows of the table's 7" in text and "not of people" in text
    assert list(found["characteristics"].shown) == ["Characteristic", "All", "no", "yes"]
    assert lines(found["characteristics"]) == [
        ["Rows", "6", "3", "3"],
        ["Age (years)", "40.0 (30.0 to 50.0)", "30.0 (25.0 to 35.0)", "55.0 (52.5 to 57.5)"],
        ["Missing", "1", "0", "1"],
        ["side", "", "", ""],
        ["left", "3 (60.0%)", "2 (66.7%)", "1 (50.0%)"],
        ["right", "2 (40.0%)", "1 (33.3%)", "1 (50.0%)"],
        ["Missing", "1", "0", "1"],
    ]
    age = found["characteristics"].data.set_index(["characteristic", "category", "class"]).sort_index()
    assert list(age.loc[("Age (years)", "", "no"), ["n", "mean", "sd"]]) == [3, 30, 10]


def test_a_registry_is_told_in_words_by_visit_and_by_patient_without_identifiers():
    frame = registry()[0]
    features = ("record_id", "mrn", "sex", "signs___1", "bili", "signs___2")
    text, found = cohort(frame, "stage", DICTIONARY, features=features, group="record_id")
    mixed = (frame.groupby("record_id")["stage"].nunique() > 1).sum()
    assert "100 rows, from 50 subjects with 2 rows each" in text and f"For {mixed} subjects" in text
    rows, patients = (
        {line[0]: line[1] for line in lines(found[name])}
        for name in ("characteristics", "characteristics-first-row")
    )
    names = ["Subjects", "Sex", "Male", "Female", "Signs", "Ascites", "Spiders", "Bilirubin (mg/dl)"]
    assert list(rows) == ["Rows", *names] and list(patients) == names
    for told, counted in ((rows, frame), (patients, frame[::2])):
        assert told["Spiders"] == f"{counted['signs___2'].sum()} ({counted['signs___2'].mean():.1%})"
    assert not any("Hospital" in str(each.data.to_numpy()) for each in found.values())


def test_a_value_that_few_subjects_share_is_never_named_and_a_text_never_quoted():
    people = np.arange(120) // 6
    frame = pd.DataFrame(
        {
            "person": people,
            "town": ["Capital" if each < 8 else f"Hamlet {each}" for each in people],
            "note": ["private words", "", "private one", "private remarks"] * 30,
            "ill": [0, 1] * 60,
        }
    )
    _, found = cohort(frame, "ill", features=("town", "note"), text=("note",), group="person")
    assert [line[:2] for line in lines(found["characteristics"])][3:6] == [
        ["Capital", "48 (40.0%)"],
        ["Rarer values (12)", "72 (60.0%)"],
        ["note (characters)", "13 (11 to 15)"],
    ]
    written = "".join(each.data.to_csv() for each in found.values())
    assert "Hamlet" not in written and "private" not in written


def test_near_copies_are_no_subjects_and_a_zero_apart_from_the_rest_is_pointed_out():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"bmi": random.normal(28, 4, 200).round(1), "visits": random.poisson(1, 200)})
    frame.loc[:6, "bmi"] = 0
    text, found = cohort(frame.assign(ill=[0, 1] * 100), "ill", near_copies=True)
    assert "0 in bmi (7 rows). " in text and "visits" not in text
    assert "Subjects" not in found["characteristics"].shown["Characteristic"].tolist()


def test_many_features_and_classes_are_cut_on_the_page_and_whole_in_the_download():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(36, 42))).add_prefix("gene ")
    listing = cohort(frame.assign(kind=list("abcdefghi") * 4), "kind")[1]["characteristics"]
    assert listing.shown.shape == (1 + 40, 2) and "first 40 of 42" in listing.caption
    assert len(listing.data) == (1 + 42) * (1 + 9)


def test_of_sensor_windows_only_rows_subjects_and_channels_are_told():
    frame, kind = window_table(), SensorWindows()
    samples = tuple(kind.claim(list(frame)))
    _, found = cohort(frame, "activity", kind=kind, features=samples, group=kind.subject(list(frame)))
    assert [line[:2] for line in lines(found["characteristics"])] == [
        ["Rows", str(len(frame))],
        ["Subjects", "6"],
    ]
    assert list(found["features"].shown["Kind"]) == ["Signal of 16 samples"] * 2


@pytest.mark.parametrize(
    ("numbers", "first"),
    [([56, 48, 64], "56"), ([7.401, 7.35, 7.45], "7.40"), ([52.5201, 52.5207], "52.5201"), ([2e-9], "2e-09")],
)
def test_numbers_have_the_digits_that_tell_them_apart(numbers, first):
    assert format(numbers[0], number_style(numbers)) == first
