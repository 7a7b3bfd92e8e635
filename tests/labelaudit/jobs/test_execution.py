from datetime import timedelta

import pytest
from django.utils import timezone

from labelaudit.jobs import files, queue
from labelaudit.jobs.execution import attempt, claim_next, run_waiting_jobs
from labelaudit.jobs.models import Job, Worker
from labelaudit.jobs.sweep import KEPT_FOR, report_in, sign_off, sweep
from labelaudit.server.logs import PrivateFormatter
from tests.labelaudit.jobs import handlers
from tests.labelaudit.jobs.handlers import SCOPE, start

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("misbehaving_kinds")]


def worked_off(job):
    run_waiting_jobs("quick", "worker")
    job.refresh_from_db()
    return job


def expire_leases():
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(minutes=1))
    sweep("another worker", {})


def test_a_job_that_is_queued_and_delivered_twice_runs_once():
    job = start("succeed, noted")
    assert start("succeed") == job
    assert [run_waiting_jobs("quick", "worker") for _ in range(2)] == [1, 0]
    sweep("worker", {})
    job.refresh_from_db()
    assert (job.state, files.load(SCOPE, "job"), job.progress) == ("done", b"attempt 1", 1)
    assert files.names(SCOPE) == ["ended 0", "job"]


def test_bad_input_fails_at_once_with_its_own_words_and_can_be_retried():
    job = worked_off(start("refuse, noted"))
    assert (job.state, job.attempts, job.error) == ("failed", 1, "The table has no rows.")
    assert files.load(SCOPE, "ended 0") == b"failed"
    queue.forget_stopped(SCOPE)
    job = start("refuse")
    assert (job.state, job.attempts, job.error) == ("waiting", 0, "")


def test_a_bug_is_logged_by_place_and_type_but_without_the_cell(caplog):
    caplog.handler.setFormatter(PrivateFormatter())
    job = worked_off(start("quote_a_cell"))
    assert job.state == "failed"
    assert "quote_a_cell" in caplog.text and "ValueError" in caplog.text
    assert handlers.CELL not in caplog.text + job.error


def test_an_outage_is_retried_after_a_pause_but_not_for_ever(settings):
    job = worked_off(start("lose_connection"))
    assert (job.state, job.attempts) == ("waiting", 1)
    for _ in range(settings.JOB_MAX_ATTEMPTS - 1):
        Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
        worked_off(job)
    assert job.state == "failed" and "Gave up after 4 attempts" in job.error


def test_an_outcome_is_stored_whole_or_not_at_all():
    job = worked_off(start("fail_while_storing"))
    assert (job.state, job.error, files.names(SCOPE)) == ("failed", "The table has no rows.", [])


def test_an_attempt_that_outlived_its_lease_stores_nothing():
    job = start("succeed")
    stale = claim_next("quick", "slow worker")
    expire_leases()
    current = claim_next("quick", "worker")
    attempt(stale)
    assert files.names(SCOPE) == []
    attempt(current)
    assert (worked_off(job).state, files.load(SCOPE, "job")) == ("done", b"attempt 2")


def test_a_cancelled_job_stops_at_its_next_report():
    assert worked_off(start("get_cancelled, noted")).state == "cancelled"
    assert files.names(SCOPE) == []


def test_deleting_a_scope_takes_running_jobs_along_and_spares_its_neighbours():
    start("succeed", scope="dataset/1/run/2/")
    running = claim_next("quick", "worker")
    for scope in ("dataset/1/", "dataset/11/"):
        files.save(scope, "upload", b"cells")
    queue.delete_scope("dataset/1/")
    attempt(running)
    assert not Job.objects.exists()
    assert files.names("dataset/1/") == files.names("dataset/1/run/2/") == []
    assert files.names("dataset/11/") == ["upload"]


def test_a_later_run_gets_the_next_free_process():
    for scope in ("first/", "second/"):
        for fold in "123":
            start("succeed", fold, scope)
    claimed = [claim_next("quick", "worker") for _ in range(4)]
    assert [job.scope + job.key for job in claimed] == ["first/1", "second/1", "first/2", "second/2"]


def test_the_sweep_repeats_a_follow_up_until_it_has_returned():
    files.save(SCOPE, "broken", b"")
    worked_off(start("succeed, noted"))
    assert files.names(SCOPE, "ended") == []
    files.delete(SCOPE, "broken")
    for _ in range(2):
        sweep("worker", {})
    assert files.names(SCOPE, "ended") == ["ended 0"]


def test_a_worker_that_is_stopped_hands_its_jobs_back_for_free():
    job = start("succeed")
    report_in("worker", {"quick": 1, "heavy": 1})
    claim_next("quick", "worker")
    assert Worker.alive()
    sign_off("worker")
    assert not Worker.alive()
    assert (worked_off(job).state, files.load(SCOPE, "job")) == ("done", b"attempt 1")


def test_parameters_that_do_not_fit_the_handler_fail_before_it_runs():
    job = worked_off(
        queue.enqueue(SCOPE, "succeed", "job", {"scope": SCOPE, "key": "job", "gone": 1}, small=True)
    )
    assert (job.state, files.names(SCOPE)) == ("failed", [])


def test_the_sweep_prunes_only_jobs_that_ended_long_ago_and_owe_nothing():
    files.save("owing/", "broken", b"")
    for kind in ("succeed", "refuse", "get_cancelled"):
        worked_off(start(kind, kind))
    worked_off(start("succeed, noted", "owes its follow-up", "owing/"))
    start("succeed", "running")
    claim_next("quick", "another worker")
    start("succeed", "waiting", small=False)
    long_ago = timezone.now() - KEPT_FOR - timedelta(hours=1)
    Job.objects.update(due_at=long_ago, started_at=long_ago)
    Job.objects.exclude(finished_at=None).update(finished_at=long_ago)
    recent = worked_off(start("succeed", "recent"))
    Job.objects.filter(pk=recent.pk).update(finished_at=long_ago + timedelta(hours=2))

    sweep("worker", {})
    assert [job.key for job in Job.objects.all()] == ["owes its follow-up", "running", "waiting", "recent"]
    assert files.names(SCOPE) == ["recent", "succeed"]
