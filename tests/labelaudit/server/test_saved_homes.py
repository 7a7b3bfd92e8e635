"""Data that a release has saved must stay usable. If this fails, add a migration: keep the saved home."""

import csv
import io
from urllib.request import urlopen
from zipfile import ZipFile

import pytest
from django.urls import reverse

from labelaudit.audits.models import Run
from labelaudit.server.backups import restore
from tests.labelaudit.server.saved_home import SAVED_HOMES
from tests.labelaudit.server.visitor import answer_everything
from tests.support.processes import Command, Server


@pytest.mark.parametrize("saved", sorted(SAVED_HOMES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_saved_home_opens_and_its_waiting_run_can_be_finished(
    saved, tmp_path, transactional_db, run_jobs, client
):
    ZipFile(saved).extractall(tmp_path / "home")
    home = {"LABELAUDIT_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "log": tmp_path / "log"}
    server = Server("serve", "--no-worker", **home)
    try:
        assert urlopen(f"{server.url}/healthz").status == 200
        assert "first admin" not in server.output
        assert Command("backup", str(tmp_path / "backup.zip"), **home).process.wait() == 0, server.output
    finally:
        server.stop()

    restore(tmp_path / "backup.zip")
    finished, waiting = Run.objects.order_by("number")
    answer_everything(waiting.pk)
    run_jobs()

    client.force_login(finished.launched_by)
    exports = []
    for run in (finished, waiting):
        assert "PRAUC" in client.get(reverse("audits:results", args=[run.pk])).text
        exports.append(client.get(reverse("audits:export", args=[run.pk, "corrected.csv"])).getvalue())
    # Both runs had the same seed and answers: the one export was written then, the other just now.
    assert exports[0] == exports[1]
    assert len(list(csv.DictReader(io.StringIO(exports[0].decode())))) == 100
