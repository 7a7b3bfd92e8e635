"""Items that show their subject's other visits, on a synthetic table."""

import numpy as np
import pytest
from django.urls import reverse

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.results.exports import build_export
from labelaudit.audits.runs import files
from labelaudit.audits.runs.actions import approve
from labelaudit.audits.runs.verdicts import held_by
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from pipelines.roles.leak_record import VISITS
from surveys.models import Item
from tests.labelaudit.api.test_api import PANEL, Script
from tests.support.surveying import address
from tests.support.visits import visits

# With the user's own probabilities nothing is trained.
FRAME = visits().assign(p_severe=lambda rows: (rows["pulse"] / 160).round(3))


@pytest.fixture
def confirmed(make_dataset):
    return lambda frame, **roles: make_dataset(frame, ["grade"], probabilities=["p_severe"], **roles)


def test_an_item_has_its_subjects_visits_and_outputs_have_the_whole_id(
    confirmed, owner, experts, client, run_jobs
):
    frame = FRAME.sample(frac=1, random_state=0, ignore_index=True)
    dataset, api = confirmed(frame), Script(create_token(owner, "tests"))
    api("POST", f"datasets/{dataset.pk}/runs", PANEL | {"other_visits": True, "controls": 99}, expect=201)
    run_jobs()
    run = dataset.runs.get()
    rows = files.load_item_rows(run)
    for item in Item.objects.all():
        patient, visit = frame.loc[rows[item.key], ["patient", "visit"]]
        own = frame[frame["patient"] == patient].sort_values("visit")
        lines = own[["weight", "pulse"]].astype(str).T.to_numpy().tolist()
        expected = {"lines": lines, "first": 1, "rated": visit, "total": len(own)}
        assert item.visits == (expected if len(own) > 1 else None)
    client.force_login(experts[0])
    pages = "".join(client.get(address("item", run.survey_id, experts[0], n)).text for n in range(1, 9))
    assert "Rate visit" in pages and not any(patient in pages.split() for patient in frame["patient"])

    for flag in api("GET", f"runs/{run.pk}/flags")["flags"]:
        patient, visit = frame.loc[flag["row"] - 1, ["patient", "visit"]]
        assert (flag["id"], flag["id_columns"]) == (
            f"{patient} / {visit}",
            {"patient": patient, "visit": str(visit)},
        )
    run.refresh_from_db()
    for name in ("rows.csv", "answers.csv", "changes.csv"):
        assert b"row,patient,visit," in build_export(run, name)[0]


def test_the_launch_page_previews_them_only_if_asked(confirmed, owner, client, launch):
    client.force_login(owner)
    url = reverse("audits:launch", args=[confirmed(FRAME).pk])
    assert 'name="other_visits"' in (page := client.get(url).text) and "to rate" not in page
    page = client.get(url, {"preview": "", "other_visits": "on"}).text
    assert "Rate visit 3 of 5" in page and "in the order of “visit”" in page
    alone = confirmed(FRAME, group=False)
    assert 'name="other_visits"' not in client.get(reverse("audits:launch", args=[alone.pk])).text
    with pytest.raises(InputError, match="choose a subject group"):
        launch(alone, other_visits=True)


def test_leave_to_show_a_column_does_not_cover_what_it_tells_of_other_visits(
    confirmed, launch, owner, run_jobs
):
    frame = visits(patients=80).assign(p_severe=0.4)
    frame["copy"] = frame["grade"].str[0] + frame.groupby("patient")["grade"].shift().fillna("none").str[0]
    dataset, effort = confirmed(frame, keep=["copy"]), Effort(controls=20)
    approve(launch(dataset), owner, effort, {"copy": True})
    run = launch(dataset, other_visits=True)
    assert [(leak.column, leak.in_visits) for leak in held_by(run)] == [("copy", True)] and not run.survey_id
    approve(run, owner, effort, {"copy": False})
    run_jobs()
    run.refresh_from_db()
    shown = Item.objects.filter(survey=run.survey_id, visits__isnull=False)
    assert {len(item.visits["lines"]) for item in shown} == {2}


def test_visits_whose_end_tells_the_label_can_be_left_out(confirmed, launch, owner, run_jobs):
    is_last = FRAME["visit"] == FRAME.groupby("patient")["visit"].transform("max")
    run = launch(confirmed(FRAME.assign(grade=np.where(is_last, "severe", "mild"))), other_visits=True)
    assert [leak.title for leak in held_by(run)] == ["the other visits"]
    approve(run, owner, Effort(controls=20), {VISITS: False})
    run_jobs()
    assert {item.visits for item in Item.objects.all()} == {None}
