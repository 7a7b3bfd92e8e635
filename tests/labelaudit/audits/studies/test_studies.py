import io
import re
from functools import partial
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps
from django.urls import reverse
from django.utils.html import strip_tags

from labelaudit.audits.results.report import render_report
from labelaudit.audits.studies import jobs
from labelaudit.jobs.execution import attempt, claim_next, follow_up
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import enqueue
from pipelines.explain.importance.settings import StudySettings


@pytest.fixture
def start(client, owner, monkeypatch):
    monkeypatch.setattr(jobs, "StudySettings", partial(StudySettings, explained_rows=4, removal_steps=2))
    client.force_login(owner)

    def start(dataset, **fields):
        fields = {"label": "hyperkyphosis", "classifiers": ["tree"]} | fields
        return client.post(reverse("audits:explanations", args=[dataset.pk]), fields)

    return start


def test_a_study_of_corrected_labels_joins_the_report(
    client, start, finished_run, run_jobs, outsider, experts
):
    page = start(finished_run.dataset, run=finished_run.pk).url
    assert 'name="cancel"' in client.get(page).text
    run_jobs()
    section = client.get(page).context["section"]
    downloads = {block["name"]: block["csv_url"] for block in section["blocks"] if "name" in block}
    moved = pd.read_csv(io.BytesIO(client.get(downloads["moved"]).getvalue()))
    assert set(moved["feature"]) == set(finished_run.roles.features) and moved["change"].abs().max() > 0
    report = render_report(finished_run)
    assert "What correcting the labels changed" in report
    assert "regression of the lime package" in report and "exact TreeSHAP" in report
    assert start(finished_run.dataset, run=finished_run.pk).url == page

    assert "less than or equal to 150" in client.post(page, {"row": 151}).text
    row_page = client.post(page, {"row": 7}).url
    run_jobs()
    explained = client.get(row_page).text
    assert "Decision tree predicts" in explained and "Row 7 (S0007)" in strip_tags(explained)

    for stranger in (outsider, experts[0]):
        client.force_login(stranger)
        assert {client.get(url).status_code for url in (page, row_page, downloads["moved"])} <= {403, 404}


def test_cancelling_and_trying_again(client, start, dataset, run_jobs):
    page = start(dataset).url
    steer = re.search(r'action="([^"]+/analyses/[^"]+)"', client.get(page).text)[1]
    assert client.post(steer, {"cancel": ""}).url == page
    run_jobs()
    assert "Try again" in client.get(page).text
    assert "cancelled" in client.get(reverse("audits:explanations", args=[dataset.pk])).text
    client.post(steer)
    run_jobs()
    assert "Do the two methods agree?" in client.get(page).text


def test_a_study_that_cannot_be_done_says_why(client, start, make_dataset, example, run_jobs):
    table = example.table.assign(part=["train", "test"] * 75)
    dataset = make_dataset(table, labels=["hyperkyphosis"], features=["KI%", "part"])
    assert "Choose at least one classifier" in start(dataset, classifiers=[]).text
    page = start(dataset, split="part").url
    run_jobs()
    assert "at least two features" in client.get(page).text
    assert Job.objects.filter(scope=dataset.analyses.get().scope).count() == 1


@pytest.mark.parametrize(
    ("kind", "key", "params"),
    [("study-step", "given-tree-lime", {"step": "given-tree-lime"}), ("study-summary", "study-summary", {})],
)
def test_a_study_that_the_first_release_left_under_way_finishes(
    client, start, dataset, run_jobs, kind, key, params
):
    page = start(dataset).url
    study = dataset.analyses.get(kind="study")
    attempt(claim_next("heavy", "tests"))
    Job.objects.filter(kind="study-step").delete()
    enqueue(study.scope, kind, key, {"analysis_id": study.pk, **params})

    import_module("labelaudit.jobs.migrations.0007_study_steps").plan_studies_anew(apps, None)
    follow_up(Job.objects.all())  # as a worker's first sweep does
    run_jobs()
    assert not Job.objects.exclude(state=Job.State.DONE)
    assert "Do the two methods agree?" in client.get(page).text
