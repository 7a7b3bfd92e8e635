"""Data that a release has saved must stay usable. If this fails, add a migration: keep the saved home.

A restore loads the old release's tables and then migrates them, so it also stands for an upgrade in place.
"""

import json
from urllib.request import urlopen
from zipfile import ZipFile

import pytest

from labelaudit.accounts.models import User
from labelaudit.audits.models import Analysis, Run
from labelaudit.jobs.execution import follow_up
from labelaudit.jobs.models import Job
from labelaudit.server.backups import restore
from tests.labelaudit.server.losses import losses
from tests.labelaudit.server.saved_cases import ONE_LABEL, as_file, images_of
from tests.labelaudit.server.saved_home import SAVED_HOMES
from tests.labelaudit.server.visitor import Visitor, finish_open_runs, record
from tests.support.processes import Command, Server

pytestmark = [
    pytest.mark.long,
    pytest.mark.django_db(transaction=True),
    pytest.mark.parametrize("saved", sorted(SAVED_HOMES.glob("*.*.*")), ids=lambda folder: folder.name),
]


@pytest.fixture
def expected(saved):
    with ZipFile(saved / "expected.zip") as archive:
        return json.loads(archive.read("expected.json"))


def restored_admin(backup):
    restore(backup)
    return User.objects.get(username="admin")


def assert_nothing_is_lost(admin, shown):
    assert list(losses(shown, record(admin, shown["pages"]))) == []


def test_the_server_upgrades_a_saved_home_and_nothing_is_lost(saved, expected, tmp_path):
    with ZipFile(saved / "home.zip") as archive:
        archive.extractall(tmp_path / "home")
    home = {"LABELAUDIT_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "REDIS_URL": ""}
    server = Server("serve", "--no-worker", log=tmp_path / "log", **home)
    try:
        assert urlopen(f"{server.url}/healthz").status == 200
        assert "first admin" not in server.output
        # Brings the upgraded data to where the test client can see it.
        backup = Command("backup", str(tmp_path / "upgraded.zip"), log=tmp_path / "log", **home)
        assert backup.process.wait() == 0, backup.output
    finally:
        server.stop()
    assert_nothing_is_lost(restored_admin(tmp_path / "upgraded.zip"), expected["shown"])


def test_a_saved_backup_is_restored_whole_and_its_work_goes_on(
    saved, expected, run_jobs, settings, mailoutbox
):
    admin, index = restored_admin(saved / "backup.zip"), expected["index"]
    assert_nothing_is_lost(admin, expected["shown"])
    open_surveys = [str(run.pk) for run in Run.objects.filter(state=Run.State.REVIEWING)]

    settings.MAIL_ENABLED = True
    do_waiting_work(run_jobs)
    Job.objects.all().delete()  # as a worker does after some days
    run_jobs()
    assert sorted(mail.to[0] for mail in mailoutbox) == sorted(address for _, address in expected["mails"])

    # The other runs have their rows chosen only now, and a release may choose better.
    corrected = finish_open_runs(admin, run_jobs)
    assert corrected.keys() == expected["corrected"].keys()
    assert open_surveys and all(corrected[run] == expected["corrected"][run] for run in open_surveys)

    visitor = Visitor(admin)
    retry_what_was_cancelled(visitor, index, run_jobs)
    start_new_work(visitor, index, run_jobs)
    assert not Job.objects.exclude(state=Job.State.DONE).values_list("title", "error")
    for case, address in index["pages"].items():
        assert visitor.client.get(address).status_code == 200, case
    open_the_rows(visitor, run_jobs)


def do_waiting_work(run_jobs):
    stopped = Job.objects.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
    running = Analysis.objects.filter(state=Analysis.State.RUNNING)
    stopped_before, under_way = set(stopped.all()), [analysis.pk for analysis in running.all()]
    assert under_way and Job.objects.filter(state=Job.State.WAITING).exists()
    follow_up(Job.objects.all())  # as a worker's first sweep does
    run_jobs()
    assert set(Job.objects.exclude(state=Job.State.DONE)) == stopped_before
    assert {Analysis.objects.get(pk=pk).state for pk in under_way} == {Analysis.State.DONE}


def retry_what_was_cancelled(visitor, index, run_jobs):
    runs = [index["runs"][case] for case in ("cancelled", "cancelled in training")]
    for run in runs:
        visitor.api("POST", f"runs/{run}/retry")
    study = Analysis.objects.get(state=Analysis.State.CANCELLED)
    visitor.steer(study, "retry")
    run_jobs()
    assert [visitor.api("GET", f"runs/{run}")["state"] for run in runs] == ["reviewing", "reviewing"]
    assert Analysis.objects.get(pk=study.pk).is_done


def start_new_work(visitor, index, run_jobs):
    """New rows must get ids beyond those that the migration has handed out."""
    plain, highest = index["datasets"]["plain"], Analysis.objects.latest("pk").pk
    visitor.submit(f"/datasets/{plain}/explanations/", label="hyperkyphosis", classifiers=["knn"])
    visitor.submit(f"/datasets/{plain}/images/", file=images_of(["S0001"]))
    page = visitor.submit("/datasets/upload/", file=as_file("later.csv", ONE_LABEL))
    run_jobs()
    assert Analysis.objects.get(kind="study", pk__gt=highest).is_done
    assert visitor.api("GET", f"datasets/{plain}/images")["images"] == 1
    assert "hyperkyphosis" in visitor.client.get(page).text


def open_the_rows(visitor, run_jobs):
    runs = Run.objects.filter(state=Run.State.DONE)
    for run in runs:
        visitor.request_api("GET", f"runs/{run.pk}/rows")
    run_jobs()
    images = 0
    for run in runs:
        for result in visitor.api("GET", f"runs/{run.pk}/results"):
            changed = visitor.api("GET", f"runs/{run.pk}/rows?show=changed&label_column={result['label']}")
            assert changed["total"] == result["changed_since_upload"]
        row = (changed["rows"] or [{"row": 1}])[0]["row"]
        assert "Given label" in visitor.client.get(f"/runs/{run.pk}/rows/{row}/").text
        images += visitor.api("GET", f"runs/{run.pk}/rows/1")["images"]
    assert images
