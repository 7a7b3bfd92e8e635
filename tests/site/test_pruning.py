"""A job is only work: with each deleted as soon as it ends, nothing is lost and nothing is done twice."""

import re
from collections import Counter
from functools import partial

import pytest
from django.test import Client
from django.urls import reverse

from labelaudit.accounts.models import User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import attach_images, create_dataset
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results.actions import request_bundle
from labelaudit.audits.runs import actions, lifecycle
from labelaudit.audits.runs.launch import launch
from labelaudit.audits.runs.options import Launch
from labelaudit.audits.studies import jobs as study_jobs
from labelaudit.audits.studies.actions import start_study
from labelaudit.jobs.execution import attempt, claim_next, fail, follow_up
from labelaudit.jobs.models import Job
from pipelines.audit.settings import Effort
from pipelines.explain.importance.settings import StudySettings
from surveys import api as surveys
from tests.support.images import zip_of_images

RANDOM_PARTS = re.compile(rb'(name="csrfmiddlewaretoken" value|nonce)="[^"]*"|ticket=[^"&]*')
# They count jobs, say when a token was last used, and list the visits themselves.
CHANGING = {"jobs:status", "accounts:tokens", "accounts:session", "access_log", "api:download_access_log"}


def prune():
    return Job.objects.filter(finished_at__isnull=False, then_due=False).delete()[0]


@pytest.fixture
def look(owner):
    """`look(paths)` is what the owner gets from each."""
    client = Client(headers={"Authorization": f"Bearer {create_token(owner, 'pruning')}"})
    client.force_login(owner)

    def look(paths):
        responses = {path: client.get(path) for path in paths}
        return {
            path: (got.status_code, got.get("Location"), RANDOM_PARTS.sub(b"", got.getvalue()))
            for path, got in responses.items()
        }

    return look


def advance_every_run():
    for run_id in Run.objects.values_list("pk", flat=True):
        lifecycle.advance(run_id)


@pytest.mark.long
def test_every_page_stays_the_same(site, look, run_jobs):
    paths = [each.path for each in site.addresses if each.name not in CHANGING]
    paths += [reverse(name, args=[site.reviewing.pk]) for name in ("audits:progress", "api:show_run")]
    before = look(paths)
    assert prune() > 30 and not Job.objects.exists()
    after = look(paths)
    advance_every_run()
    assert [path for path in paths if after[path] != before[path]] == []
    assert not Job.objects.exists()


@pytest.mark.long
def test_an_audit_is_finished_with_each_job_pruned_at_once(
    owner, experts, example, look, run_jobs, settings, mailoutbox, monkeypatch
):
    settings.MAIL_ENABLED, settings.SITE_URL = True, "https://audit.example.org"
    monkeypatch.setattr(
        study_jobs, "StudySettings", partial(StudySettings, explained_rows=4, removal_steps=2)
    )
    for person in (owner, *experts):
        User.objects.filter(pk=person.pk).update(email=f"{person.username}@example.org")
    worked, watched = Counter(), []

    def work(*subjects, most=100):
        for _ in range(most):
            advance_every_run()
            if not (job := claim_next("quick", "tests") or claim_next("heavy", "tests")):
                break
            attempt(job)
            worked[job.scope, job.key] += 1
            before = look(watched)
            assert prune() and look(watched) == before, job.key
        for subject in subjects:
            subject.refresh_from_db()

    def watch(subject, *names):
        watched[:] = [reverse(name, args=[subject.pk]) for name in names]

    dataset = create_dataset(owner, "table.csv", example.table.to_csv(index=False).encode())
    watch(dataset, "audits:columns", "audits:images", "api:show_dataset")
    work(dataset)
    confirm_columns(dataset, owner, ["hyperkyphosis"], {}, None)
    attach_images(dataset, owner, zip_of_images({f"{name}.png": 1 for name in example.table[example.id]}))
    attach_images(dataset, owner, zip_of_images({"nobody.png": 1}))
    work()
    assert dataset.images.summary.images == 150 and dataset.image_sets.last().error

    panel = {"experts": ["expert-1", "expert-2"], "tiebreaker": "expert-3"}
    run = launch(dataset, owner, Launch(**panel, method="paper", ask_first=True))
    watch(run, "audits:progress", "audits:flags", "api:show_run")
    work(most=3)
    actions.cancel(run, owner)
    prune()
    actions.retry(run, owner)
    work(run)
    assert run.state == "approval"

    actions.approve(run, owner, Effort(budget=3, controls=3), {})
    fail(claim_next("quick", "tests"), "The disk is full.")
    follow_up(Job.objects.all())
    work(run)
    assert (run.state, run.error) == ("failed", "Opening the survey: The disk is full.")
    actions.retry(run, owner)
    work(run)
    for expert, choice in zip(experts, (0, 1, 1), strict=True):
        assert run.state == "reviewing"
        surveys.simulate_answers(run.survey_id, expert.pk, lambda item, choice=choice: [choice])
        work(run)
    assert run.state == "done" and run.summaries[0].counts["all"].disputed == 6

    watched.clear()
    start_study(dataset, owner, run, "hyperkyphosis", ["tree"])
    request_bundle(run, owner)
    work()
    start_study(dataset, owner, run, "hyperkyphosis", ["tree"])
    downloads = look([reverse("audits:export", args=[run.pk, "traced.csv"]), f"/api/runs/{run.pk}/bundle"])
    assert [status for status, *_ in downloads.values()] == [200, 200]
    assert not Job.objects.exists()
    assert set(Analysis.objects.values_list("kind", "state")) == {
        (kind, "done") for kind in ("export", "study", "bundle")
    }
    # The survey is screened before its approval and again as it opens, and counted after each expert.
    assert {key: times for (_, key), times in worked.items() if times > 1} == {"open-survey": 2, "yield": 2}
    assert sorted((mail.to[0].partition("@")[0], mail.subject) for mail in mailoutbox) == [
        ("admin", "Your run has finished"),
        ("admin", "Your run has stopped"),
        ("expert-1", "A survey is waiting for you"),
        ("expert-2", "A survey is waiting for you"),
        ("expert-3", "Items are waiting for you"),
    ]
