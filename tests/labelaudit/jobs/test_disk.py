"""Large files, deletions and a full disk, on the real SQLite file."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from waitress import create_server

from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import create_dataset, delete_dataset
from labelaudit.audits.models import Dataset
from labelaudit.jobs import disk, sqlite
from labelaudit.jobs.execution import run_waiting_jobs
from labelaudit.jobs.models import Job, StoredFile
from labelaudit.jobs.sweep import sweep
from labelaudit.server.uploads import Channel
from labelaudit.wsgi import application
from tests.labelaudit.jobs.handlers import CELL, start

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's files"),
]
MB = 2**20
PIECE = CELL.encode().ljust(MB)


def database_files():
    file = Path(connection.settings_dict["NAME"])
    return list(file.parent.glob(f"{file.name}*"))


def bytes_used():
    return sum(file.stat().st_size for file in database_files())


def holds_the_cell():
    """In another process, since closing the file here would drop SQLite's locks on it."""
    return subprocess.run(["grep", "-q", CELL, *database_files()]).returncode == 0


@pytest.fixture
def other_connection():
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0, isolation_level=None)) as other:
        yield other


@pytest.fixture
def small_disk(monkeypatch):
    """Reports 10 MB as free, less what the database grows by."""
    sqlite.allow_shrinking()
    sqlite.empty_log()
    usage, limit = shutil.disk_usage("/"), bytes_used() + 10 * MB
    monkeypatch.setattr(
        shutil, "disk_usage", lambda folder: usage._replace(total=10 * MB, free=limit - bytes_used())
    )


def test_others_can_write_during_an_upload_and_its_log_stays_short(owner, other_connection):
    sqlite.allow_shrinking()
    sqlite.empty_log()
    before = bytes_used()

    def pieces():
        for _ in range(24):
            other_connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
            yield PIECE

    dataset = create_dataset(owner, "large.csv", pieces())
    assert 24 * MB < bytes_used() - before < 33 * MB
    delete_dataset(dataset)
    assert bytes_used() - before < MB


def test_a_deletion_does_not_wait_for_a_backup_and_is_erased_after_it(owner, other_connection):
    dataset = create_dataset(owner, "table.csv", PIECE)
    other_connection.execute("BEGIN").execute("SELECT count(*) FROM jobs_chunk").fetchall()
    started = time.monotonic()
    delete_dataset(dataset)
    sweep("worker", {})
    assert time.monotonic() - started < 30  # half of the time for which SQLite would wait
    assert holds_the_cell() and not Dataset.objects.exists()
    other_connection.execute("ROLLBACK")
    sweep("worker", {})
    assert not holds_the_cell() and not StoredFile.objects.exists()


def test_an_upload_that_does_not_fit_says_so_and_gives_its_space_back(small_disk, client, owner):
    client.force_login(owner)
    client.raise_request_exception, before = False, disk.room_for_files()
    response = client.post(reverse("audits:upload"), {"file": SimpleUploadedFile("large.csv", PIECE * 12)})
    assert response.status_code == 507 and "disk is full" in response.text
    assert disk.room_for_files() > before - MB and not Dataset.objects.exists()
    assert client.get("/healthz").status_code == 200
    assert create_dataset(owner, "small.csv", PIECE)


def test_the_web_server_drops_a_body_that_cannot_fit(small_disk, owner):
    server = create_server(application, host="127.0.0.1", port=0, threads=1)
    server.channel_class = Channel
    threading.Thread(target=server.run, daemon=True).start()
    headers = {"Authorization": f"Bearer {create_token(owner, 'tests')}"}
    try:
        with pytest.raises(HTTPError) as refusal:
            urlopen(Request(f"http://127.0.0.1:{server.effective_port}/api/datasets", PIECE * 4, headers))
        assert (refusal.value.code, json.load(refusal.value)) == (507, {"detail": disk.DISK_FULL})
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(server.close)


def test_a_job_that_finds_no_room_says_so(misbehaving_kinds, settings):
    settings.JOB_MAX_ATTEMPTS = 1
    job = start("write_a_large_file")
    with connection.cursor() as cursor:
        sqlite.allow_shrinking()
        while sqlite.shrink():
            pass
        (pages,) = cursor.execute("PRAGMA page_count").fetchone()
        cursor.execute(f"PRAGMA max_page_count={pages + 50}")  # SQLite's own "disk is full"
    run_waiting_jobs("quick", "worker")
    connection.close()
    assert disk.DISK_FULL in Job.objects.get(pk=job.pk, state="failed").error


def test_a_full_disk_shows_in_the_health_check_and_the_status(monkeypatch, client, owner):
    usage = shutil.disk_usage("/")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    client.force_login(owner)
    health = client.get("/healthz")
    assert (health.status_code, health.text) == (503, "disk full\n")
    assert "The disk is full" in client.get("/jobs/status/").text


def test_a_small_file_that_unpacks_to_much_is_read_in_the_heavy_lane(owner):
    for rows in (10, 2_000_000):
        create_dataset(owner, "table.csv.gz", gzip.compress(b"0,1\n" * rows, 1))
    assert [job.lane for job in Job.objects.all()] == ["quick", "heavy"]
