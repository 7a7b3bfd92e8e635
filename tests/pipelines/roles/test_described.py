"""Roles and the leak screen where a data dictionary describes the table."""

import numpy as np
import pandas as pd
import pytest

from pipelines.errors import InputError
from pipelines.inputs.kind import PlainColumns
from pipelines.roles.leaks import screen_columns
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions, Roles
from pipelines.tables.reader import read_table
from tests.support.registry import API_HEADINGS, DICTIONARY, STAGES, as_csv, dictionary_of, registry

EXPORT, _ = registry()
MEASURED = ("sex", "signs___1", "signs___2", "signs____1", "bili", "albumin")
DIAGNOSIS = ["dx", "radio", "Diagnosis", "1, Gout | 2, Lupus"]


def propose(frame=EXPORT, dictionary=DICTIONARY, **said):
    return propose_for_experts(read_table(frame, None, dictionary), RoleOptions(**said), PlainColumns())


def leaks(frame, *fields):
    table = read_table(frame, None, dictionary_of(DIAGNOSIS, *fields))
    return {leak.column: leak.reason for leak in screen_columns(table, table.names[1:], Roles(("dx",), ()))}


def test_a_registry_needs_nothing_but_its_label():
    proposal = propose(label=["stage"])
    roles = proposal.roles
    assert roles.features == roles.shown == MEASURED and not proposal.doubts
    assert (roles.id, roles.group) == (("record_id", "redcap_event_name"), "record_id")
    assert roles.ordered == {"stage": tuple(STAGES.values())}
    assert "identifier" in proposal.reasons["mrn"] and "according to the label" in proposal.reasons["varices"]


def test_without_its_dictionary_the_status_of_a_form_is_neither_label_nor_feature():
    roles = propose(EXPORT.drop(columns=["mrn", "varices"]), None).roles
    assert (roles.labels, roles.features) == (("stage",), MEASURED)


@pytest.mark.parametrize("option", ["label", "keep", "features", "numeric", "categorical", "text"])
def test_no_option_brings_an_identifier_back(option):
    with pytest.raises(InputError, match="'mrn' is marked as an identifier"):
        propose(**{"label": ["stage"], option: ["mrn"]})


def test_a_record_number_that_identifies_only_keeps_a_subject_in_one_fold():
    roles = propose(dictionary=DICTIONARY.replace(b"Record ID,,,,", b"Record ID,,,,y"), label=["stage"]).roles
    assert (roles.id, roles.group, roles.features) == ((), "record_id", MEASURED)


def test_a_hospital_number_keeps_a_patients_several_records_in_one_fold():
    export = EXPORT.drop(columns="redcap_event_name").assign(record_id=range(1, 101))
    roles = propose(export, label=["stage"]).roles
    assert (roles.id, roles.group, roles.features) == (("record_id",), "mrn", MEASURED)


def test_the_dictionarys_record_is_the_subject_under_any_name():
    export = EXPORT.rename(columns={"record_id": "fall"}).drop(columns=["mrn", "sex"])
    proposal = propose(export, DICTIONARY.replace(b"record_id", b"fall"), label=["stage"])
    assert proposal.roles.group == "fall" and not proposal.doubts


def test_the_positive_class_can_be_named_by_its_code():
    frame = pd.DataFrame({"dx": [1, 2, 2] * 10, "x": np.arange(30) % 7})
    assert propose(frame, dictionary_of(DIAGNOSIS), label=["dx"], positive="2").roles.positive == {
        "dx": "Lupus"
    }


def test_a_model_s_probabilities_can_be_named_by_the_codes():
    frame = pd.DataFrame({"dx": [1, 2] * 10, "p_2": [0.2, 0.7] * 10, "p_1": [0.8, 0.3] * 10})
    roles = propose(frame, dictionary_of(DIAGNOSIS), label=["dx"], probabilities=["p_*"]).roles
    assert roles.probabilities == {"p_2": "Lupus", "p_1": "Gout"}


def test_repeating_instruments_are_rows_of_their_record():
    visits = EXPORT.drop(columns=["redcap_event_name", "sex", "mrn"]).astype(str)
    visits.insert(1, "redcap_repeat_instrument", "visit")
    visits.insert(2, "redcap_repeat_instance", ["1", "2"] * 50)
    once = EXPORT[["record_id", "sex"]].drop_duplicates().astype(str)
    export = pd.concat([visits, once]).sort_values("record_id").to_csv(index=False).encode()
    table, roles = read_table(export, None, DICTIONARY), propose(export, label=["stage"]).roles
    assert len(table) == 150 and "each repetition of 'visit'" in table.dictionary.remarks[0]
    assert (roles.id, roles.group) == (tuple(table.names[:3]), "record_id")


def test_a_second_reading_in_bare_codes_is_still_an_opinion():
    second = EXPORT["stage"].where(np.arange(len(EXPORT)) % 4 > 0, 3)
    assert propose(EXPORT.assign(again=second), label=["stage"]).opinions == ("again",)


def test_branching_and_formulas_tell_the_label_however_few_rows_show_it():
    rare = ["1", *[""] * 39]
    frame = pd.DataFrame({"dx": [1, 2] * 20, **dict.fromkeys(("site", "side", "score", "sure"), rare)})
    found = leaks(
        frame,
        ["site", "text", "Site", "", "", "", "", "[baseline_arm_1][dx]='1'"],
        ["side", "yesno", "Left?", "", "", "", "", "[site] = 1"],
        ["score", "calc", "Score", "if([dx]=1, 1, '')"],
        ["sure", "yesno", "Sure?", "", "", "", "", "[dx] <> ''"],
    )
    assert list(found) == ["site", "side", "score"]


@pytest.mark.parametrize(
    ("annotation", "follows"),
    [
        ("@IF([dx] = '1', '', '@HIDDEN')", ["dx"]),
        ("@READONLY @DEFAULT='[dx:value]'", ["dx"]),
        ('@SETVALUE="[previous-event-name][dx]"', ["dx"]),
        ("Added together with [dx]. @HIDDEN-SURVEY", []),
    ],
)
def test_an_action_tag_can_make_a_field_follow_the_label(annotation, follows):
    fields = [["dx", "visit", *DIAGNOSIS[1:]], ["advice", "visit", "yesno", "Advice", *[""] * 5, annotation]]
    dictionary = as_csv(
        [[*API_HEADINGS, "field_annotation"], *(each + [""] * (10 - len(each)) for each in fields)]
    )
    table = read_table(pd.DataFrame({"dx": [1, 2], "advice": [0, 1]}), None, dictionary)
    assert table.about("advice").follows == follows


def test_what_r_makes_of_an_identifier_or_a_branch_is_left_out_too():
    copies = {"mrn.x": EXPORT["mrn"] % 7, "varices.factor": EXPORT["varices"].map({"0": "No", "1": "Yes"})}
    proposal = propose(EXPORT.assign(**copies), label=["stage"])
    assert proposal.roles.features == MEASURED and "identifier" in proposal.reasons["mrn.x"]
    assert "according to the label" in proposal.reasons["varices.factor"]


def test_the_screen_reads_value_labels_and_knows_the_codes():
    dx, few = np.array([1, 2] * 100), np.arange(200) < 30
    notes = [f"Seen on day {n + 5}, type {code}" if n < 30 else f"Day {n}" for n, code in enumerate(dx)]
    frame = pd.DataFrame({"dx": dx, "clinic": np.where(few, dx, 3), "note": notes})
    found = leaks(frame, ["clinic", "radio", "Clinic", "1, Gout clinic | 2, Lupus clinic | 3, Ward"])
    assert list(found) == ["clinic", "note"] and all("names the row's own class" in r for r in found.values())


def test_checkboxes_are_screened_as_the_line_that_experts_read():
    dx = np.array([1, 2] * 60)
    boxes = {f"drug___{n}": ((dx == 1) & (np.arange(120) // 2 % 12 == n)).astype(int) for n in range(12)}
    drugs = ["drug", "checkbox", "Drugs", " | ".join(f"{n}, Drug {n}" for n in range(12))]
    assert list(leaks(pd.DataFrame({"dx": dx, **boxes}), drugs)) == list(boxes)
    assert not leaks(pd.DataFrame({"dx": dx, "drug___0": boxes["drug___0"]}), drugs)
