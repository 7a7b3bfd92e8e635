"""The one start, retry and cancel, shown on a comparison of encoders."""

from dataclasses import replace

import pytest
from django.urls import reverse

from labelaudit.audits.analyses import actions
from labelaudit.audits.models import Analysis
from labelaudit.audits.requests import Encoders, Study
from labelaudit.jobs import files
from labelaudit.jobs.execution import attempt, claim_next, fail, follow_up
from labelaudit.jobs.models import Job
from tests.support.recordings import window_table


@pytest.fixture
def dataset(make_dataset):
    return make_dataset(window_table(), labels=["activity"], group="user")


@pytest.fixture
def asked(dataset):
    return Encoders(dataset.roles, dataset.input, "activity", ["pca"], [3], ["log"], "")


def state(analysis):
    return Analysis.objects.get(pk=analysis.pk).state


def jobs(analysis):
    return Job.objects.filter(scope=analysis.scope)


def test_the_same_request_finds_it_and_another_replaces_it(dataset, asked, run_jobs):
    first = actions.start(dataset, asked)
    assert actions.start(dataset, replace(asked)) == first
    run_jobs()
    assert actions.start(dataset, asked) == first
    assert (state(first), [job.state for job in jobs(first)]) == ("done", ["done"])
    assert files.names(first.scope)

    second = actions.start(dataset, replace(asked, sizes=[4]))
    assert list(dataset.analyses.all()) == [second] != [first]
    assert not jobs(first) and not files.names(first.scope)


def test_a_job_of_a_replaced_request_stores_nothing(dataset, asked, run_jobs):
    first, running = actions.start(dataset, asked), claim_next("heavy", "tests")
    second = actions.start(dataset, replace(asked, sizes=[4]))
    attempt(running)
    run_jobs()
    assert (files.names(first.scope), state(second)) == ([], "done")


def test_studies_stand_side_by_side(dataset):
    study = Study(dataset.roles, dataset.input, "activity", ["tree"], "", ["given"])
    started = [actions.start(dataset, each) for each in (study, replace(study, label_sets=[]), study)]
    assert started[0] == started[2] != started[1]
    assert dataset.analyses.count() == 2


def test_a_failure_outlives_its_job_and_a_visit_but_not_a_request(dataset, asked, run_jobs):
    analysis = actions.start(dataset, asked)
    fail(claim_next("heavy", "tests"), "The disk is full.")
    follow_up(jobs(analysis))
    jobs(analysis).delete()
    found = actions.find_or_start(dataset, asked)
    assert (found, found.state, found.error, jobs(found).count()) == (
        analysis,
        "failed",
        "The disk is full.",
        0,
    )

    again = actions.start(dataset, asked)
    assert (again, again.state, again.error) == (analysis, "running", "")
    run_jobs()
    assert state(analysis) == "done"


def test_cancel_and_retry_on_the_page(client, owner, dataset, asked, make_dataset, run_jobs):
    other = make_dataset(window_table(2), labels=["activity"])
    analysis, page = actions.start(dataset, asked), reverse("audits:sensor", args=[dataset.pk])
    client.force_login(owner)

    def steer(button, of=dataset, back=page):
        address = reverse("audits:steer_analysis", args=[of.pk, analysis.pk], query={"next": back})
        return client.post(address, {button: ""})

    assert steer("cancel", of=other).status_code == 404
    assert steer("cancel").url == page
    run_jobs()
    assert [job.state for job in jobs(analysis)] == ["cancelled"] and not files.names(analysis.scope)
    assert "This was cancelled" in client.get(page).text

    assert steer("retry", back="//example.invalid/").url == dataset.get_absolute_url()
    run_jobs()
    for late_click in ("cancel", "retry"):
        steer(late_click)
        assert state(analysis) == "done"
    assert client.get(page).context["section"]["blocks"][0]["rows"][0][:2] == ["PCA", "3"]
