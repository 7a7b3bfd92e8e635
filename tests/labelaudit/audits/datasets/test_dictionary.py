"""Adding, replacing and removing a data dictionary, and what the admin can then choose."""

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.counterfactuals.jobs import _date_columns, _subject_names
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.models import Run
from labelaudit.audits.results.methods import describe_model
from labelaudit.audits.runs.blind_copy import look_ahead
from labelaudit.audits.runs.forms import VerdictForm
from labelaudit.audits.runs.launch import launch
from labelaudit.audits.runs.options import Launch
from pipelines.errors import InputError
from pipelines.roles.record import Roles
from pipelines.tables.reader import read_table
from tests.support.registry import DICTIONARY, dictionary_of, registry


def file(content):
    return SimpleUploadedFile("fields.csv", content)


@pytest.fixture
def upload(owner, run_jobs):
    def upload(frame, dictionary):
        content = frame.to_csv(index=False).encode()
        dataset = create_dataset(owner, "export.csv", content, dictionary=file(dictionary))
        run_jobs()
        dataset.refresh_from_db()
        return dataset

    return upload


def test_a_dictionary_can_be_replaced_or_removed_until_the_first_run(client, owner, upload, run_jobs):
    dataset = upload(registry(25)[0], dictionary_of(["other", "text", "Other"]))
    page, api = f"/datasets/{dataset.pk}/", f"/api/datasets/{dataset.pk}"
    headers = {"Authorization": f"Bearer {create_token(owner, 'script')}"}

    def after(reply):
        assert reply.status_code < 400
        run_jobs()
        dataset.refresh_from_db()
        return {one["name"]: one for one in client.get(api, headers=headers).json()["columns"]}

    client.force_login(owner)
    assert "describes none of the table" in client.get(f"{page}columns/").text
    assert list(after(client.post(f"{page}dictionary/", {"remove": ""}))["stage"]["classes"]) == [
        "1",
        "3",
        "4",
    ]
    columns = after(client.post(f"{page}dictionary/", {"dictionary": file(DICTIONARY)}))
    assert columns["bili"]["display"] == {"name": "Bilirubin", "unit": "mg/dl", "help": ""}
    confirm_columns(dataset, owner, ["stage"], {"albumin": ColumnChange(name="Serum albumin")}, None)

    renamed = file(DICTIONARY.replace(b"Bilirubin", b"Total bilirubin"))
    columns = after(client.post(f"{api}/dictionary", {"file": renamed}, headers=headers))
    assert [columns[name]["display"]["name"] for name in ("bili", "albumin")] == [
        "Total bilirubin",
        "Serum albumin",
    ]
    confirm_columns(dataset, owner, ["stage"], {}, None)
    launch(dataset, owner, Launch(experts=["a", "b", "c"]))
    refusal = client.delete(f"{api}/dictionary", headers=headers)
    assert refusal.status_code == 422 and "has a run" in refusal.text


def test_an_identifier_can_be_neither_shown_nor_used(client, owner, upload):
    export = registry(25)[0]
    dataset = upload(export, DICTIONARY)
    for change in (ColumnChange(shown=True), ColumnChange(role="number"), ColumnChange(role="rater")):
        with pytest.raises(InputError, match="'mrn' is marked as an identifier"):
            confirm_columns(dataset, owner, ["stage"], {"mrn": change}, None)
    client.force_login(owner)
    page = client.get(f"/datasets/{dataset.pk}/columns/").text
    assert "Hospital number" in page and str(export["mrn"][0]) not in page


def test_scores_of_new_rows_carry_no_identifier_unasked():
    secret = ["", "", "", "y"]
    dictionary = dictionary_of(["mrn", "text", "Number", *secret], ["dob", "text", "Born", *secret])
    table = read_table(pd.DataFrame({"mrn": [7, 8], "dob": ["1950-03-17", "1961-04-18"]}), None, dictionary)
    assert not _date_columns(table) and not _subject_names(table, Roles((), (), group="mrn"), {})
    assert _subject_names(table, Roles((), (), id=("mrn",)), {}) == ["mrn"]


def test_a_branch_is_shown_with_its_own_rows_labels_also_beside_other_visits(owner, upload):
    export = registry(25)[0]
    dataset = upload(export.assign(varices=np.where(export["stage"] == 4, "1", "")), DICTIONARY)
    confirm_columns(dataset, owner, ["stage"], {}, None)
    (own,), (across,) = (look_ahead(dataset, visits)[0].found for visits in (False, True))
    assert (across.reason, across.examples) == (own.reason, own.examples) and across.in_visits


def test_the_checkboxes_of_one_question_take_one_decision(owner, upload):
    frame = pd.DataFrame({"dx": [1, 0] * 10, "x": np.arange(20) % 7, "site___1": 0, "site___2": 0})
    frame.loc[0, "site___1"] = frame.loc[2, "site___2"] = 1
    site = ["site", "checkbox", "Site", "1, Knee | 2, Hip", "", "", "", "[dx]='1'"]
    dataset = upload(frame, dictionary_of(["x", "calc", "X"], ["dx", "yesno", "Diagnosis"], site))
    confirm_columns(dataset, owner, ["dx"], {}, None)
    screening, _ = look_ahead(dataset)
    ((leak, field),) = VerdictForm(dataset, screening, screening.found, None, required=True).questions()
    form = VerdictForm(dataset, screening, screening.found, {field.name: "show"}, required=True)
    assert leak.title == "“Site”" and form.is_valid()
    assert form.choices == {"site___1": True, "site___2": True}


def test_the_report_calls_features_by_their_names(owner, upload):
    dataset = upload(registry(25)[0], DICTIONARY)
    confirm_columns(dataset, owner, ["stage"], {"albumin": ColumnChange(name="Albumin, serum")}, None)
    run = Run(dataset=dataset, roles=dataset.roles, input=dataset.input)
    names = "Sex; Signs: Ascites; Signs: Spiders; Signs: Ödem; Bilirubin; Albumin, serum"
    assert names in describe_model(run)
    assert names in render_to_string("audits/results/_side_by_side.html", {"lines": [{"run": run}]})
