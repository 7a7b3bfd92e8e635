"""Ids of several columns, on synthetic visits."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pipelines.errors import InputError
from pipelines.inputs.images.archive import check_archive, pictures_by_row
from pipelines.inputs.kind import PlainColumns
from pipelines.roles.data import prepare
from pipelines.roles.proposal import propose_roles
from pipelines.roles.record import RoleOptions
from pipelines.row_ids import join_ids
from pipelines.tables.alignment import corrected_labels
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_ids
from tests.support.visits import visits


def proposed(frame, **said):
    return propose_roles(read_table(frame), RoleOptions(["grade"], **said), PlainColumns()).roles


@pytest.mark.parametrize(
    ("subject", "visit", "written"),
    [
        ("record_id", "redcap_event_name", "visit_{}_arm_1"),
        ("Record ID", "Event Name", "Check-up {}"),
        ("Proband", "Messzeitpunkt", "{}"),
        ("athlete", "when", "T{}"),
        ("patient", "k", "{}"),
        ("patient", "seen", "2021-03-1{}"),
    ],
)
def test_the_subject_and_the_visit_are_proposed_as_the_id(subject, visit, written):
    frame = visits().assign(visit=lambda rows: rows["visit"].map(written.format))
    roles = proposed(frame.rename(columns={"patient": subject, "visit": visit}))
    assert (roles.id, roles.group, roles.features) == ((subject, visit), subject, ("weight", "pulse"))


def test_a_repeated_form_joins_the_id():
    frame = visits().assign(redcap_repeat_instrument="", redcap_repeat_instance="")
    repeats = frame[:9].assign(redcap_repeat_instrument="scan", redcap_repeat_instance="1")
    frame = pd.concat([frame, repeats], ignore_index=True)
    roles = proposed(frame)
    assert roles.id == ("patient", "visit", "redcap_repeat_instrument", "redcap_repeat_instance")
    assert list(read_ids(read_table(frame), roles.id).iloc[[0, -9]]) == ["P00 / 1", "P00 / 1 / scan / 1"]


def test_a_side_stays_a_feature_and_one_column_that_names_the_rows_comes_first():
    pairs = visits().query("visit < 3")
    sides = pairs.assign(visit=pairs["visit"].map({1: "left", 2: "right"})).rename(columns={"visit": "eye"})
    assert not proposed(sides).id and "eye" in proposed(sides).features
    assert proposed(visits().assign(row_id=lambda rows: rows.index + 1)).id == ("row_id",)


def test_a_named_id_has_its_subject_unless_that_is_declined():
    roles = proposed(visits(), id=["VISIT", "patient"])
    assert (roles.id, roles.group) == (("patient", "visit"), "patient")
    assert proposed(visits(), id=["patient", "visit"], group=False).group is None
    assert "visit" in proposed(visits(), id=False).features


def test_rows_that_differ_have_different_texts():
    pieces = np.random.default_rng(0).choice(["", "a", "/", " / ", '"', "a / a"], (3000, 3, 2))
    cells = pd.DataFrame([["".join(cell).strip() for cell in row] for row in pieces], columns=list("xyz"))
    assert join_ids(cells.drop_duplicates()).is_unique


def test_a_repeated_id_names_its_lines():
    table = read_table(b"patient,visit\n1,a\n1,b\n1,a\n")
    with pytest.raises(InputError, match=r"'1 / a' in columns .* on line 2 and again on line 4"):
        read_ids(table, ["patient", "visit"])


def test_corrected_rows_are_matched_by_the_whole_id():
    frame = visits()
    data = prepare(read_table(frame), proposed(frame))
    mended = frame.iloc[[5, 1]].assign(grade="severe", visit=lambda rows: rows["visit"].map("{}.0".format))
    expected = data.labels[0].codes.copy()
    expected[[5, 1]] = data.labels[0].classes.index("severe")
    assert (corrected_labels(read_table(mended), data)["grade"] == expected).all()
    with pytest.raises(InputError, match="visit"):
        corrected_labels(read_table(frame.drop(columns="visit")), data)


def test_images_are_named_after_the_whole_id():
    packed, picture = io.BytesIO(), io.BytesIO()
    Image.new("L", (8, 8)).save(picture, "PNG")
    with ZipFile(packed, "w") as archive:
        for name in ("1_2.png", "2_1_side.png", "2_1/back.png", "1.png"):
            archive.writestr(name, picture.getvalue())
        ids = pd.DataFrame({"patient": list("1122"), "visit": list("1212")})
        found = pictures_by_row(check_archive(archive, ids)[1], ids)
        assert [{one.name for one in row} for row in found] == [
            *(set(), {"1_2.png"}, {"2_1_side.png", "2_1/back.png"}, set())
        ]
        with pytest.raises(InputError, match="both be named 1_2_3"):
            check_archive(archive, pd.DataFrame({"patient": ["1_2", "1"], "visit": ["3", "2_3"]}))
