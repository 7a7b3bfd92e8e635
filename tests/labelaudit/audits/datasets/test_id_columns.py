"""An id of several columns on the columns page and in the API."""

import pytest
from django.urls import reverse

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from pipelines.errors import InputError
from tests.support.visits import visits

BOTH = ("patient", "visit")


@pytest.fixture
def read(owner, run_jobs):
    def read(frame):
        dataset = create_dataset(owner, "visits.csv", frame.to_csv(index=False).encode())
        run_jobs()
        dataset.refresh_from_db()
        return dataset

    return read


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (BOTH, "patient")),
        ({"patient": ColumnChange("id"), "visit": ColumnChange("id")}, (BOTH, "patient")),
        ({"patient": ColumnChange("group")}, (BOTH, "patient")),
        ({"patient": ColumnChange(subject=False)}, (BOTH, None)),
        ({"visit": ColumnChange("number")}, ((), "patient")),
        ({"weight": ColumnChange("id"), "pulse": ColumnChange("id")}, (("weight", "pulse"), "patient")),
    ],
)
def test_the_subject_stays_the_group_until_the_admin_says_otherwise(read, owner, changes, expected):
    dataset = read(visits())
    for again in (changes, changes, {"grade": ColumnChange(positive="mild")}):
        confirm_columns(dataset, owner, ["grade"], again, None)
        assert (dataset.roles.id, dataset.roles.group) == expected


def test_the_page_joins_columns_into_an_id(read, owner, client):
    dataset = read(visits().replace({"visit": dict(enumerate(" abcde"))}).rename(columns={"visit": "site"}))
    assert not dataset.proposal.roles.id
    client.force_login(owner)
    url = reverse("audits:columns", args=[dataset.pk])
    client.post(url, {"role-0": "id", "subject-0": "on", "role-1": "id", "shown-2": "on"})
    dataset.refresh_from_db()
    assert (dataset.roles.id, dataset.roles.group) == (("patient", "site"), "patient")
    assert 'name="subject-0" checked' in client.get(url).text
    assert "patient and site" in client.get(dataset.get_absolute_url()).text


def test_columns_that_do_not_name_the_rows_are_refused(read, owner):
    dataset = read(visits().replace({"visit": {2: 1}}))
    with pytest.raises(InputError, match="on line 2 and again on line 3"):
        confirm_columns(dataset, owner, ["grade"], dict.fromkeys(BOTH, ColumnChange("id")), None)
