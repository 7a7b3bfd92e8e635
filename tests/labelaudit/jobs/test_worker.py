"""One real `labelaudit serve`, taken through its bad days in turn, since each start costs seconds."""

import os
import signal
from pathlib import Path
from urllib.request import urlopen

import pytest

from labelaudit.jobs import files
from labelaudit.jobs.models import Job, Worker
from tests.labelaudit.jobs import handlers
from tests.labelaudit.jobs.handlers import start
from tests.support.processes import Command, Server, wait_for

# Python runs this at the start of each process. The handlers themselves can load only after Django.
SITECUSTOMIZE = f"from labelaudit.jobs.kinds import KINDS, Kind; KINDS.update({handlers.KINDS!r})"
SPAWNING = """
import os, sys, tests.support.spawning.sitecustomize
if "--billiard-fork" in sys.orig_argv and os.path.exists(os.path.dirname(__file__) + "/broken"):
    os._exit(1)
"""


def customised(folder, more=""):
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE + more)
    paths = os.pathsep.join(map(str, [folder, Path(__file__).parents[3]]))
    return {"LABELAUDIT_SWEEP_SECONDS": "0.2", "PYTHONPATH": paths}


def temporary_files(settings):
    return list((settings.HOME / "scratch").glob("*/tmp*"))


def reached(job, state, **fields):
    return wait_for(Job.objects.filter(pk=job.pk, state=state, **fields).first, f"{job.key} to be {state}")


def test_a_real_worker_keeps_lanes_apart_outlives_deaths_and_stops_cleanly(
    server_environment, tmp_path, misbehaving_kinds, settings
):
    server = Server("serve", log=tmp_path / "log", **server_environment, **customised(tmp_path))
    try:
        assert urlopen(f"{server.url}/healthz").status == 200
        assert "first admin" in server.output

        slots = wait_for(Worker.objects.first, "the worker").slots["heavy"]
        heavy = [start("wait_for_signal", str(n), "heavy/", small=False) for n in range(slots + 1)]
        running = [reached(job, "running") for job in heavy[:slots]]
        reached(start("succeed", "beside a full heavy lane"), "done")
        reached(heavy[-1], "waiting")

        dying = reached(start("die", "keeps dying"), "failed")
        assert "Gave up after 4 attempts" in dying.error and "memory" in dying.error

        os.killpg(os.getpgid(running[0].process_id), signal.SIGKILL)
        again = reached(heavy[0], "running", attempts=2)
        wait_for(lambda: len(temporary_files(settings)) == slots, "the running jobs' files alone")
    finally:
        status = server.stop()
    assert status == 0
    assert not Worker.objects.exists() and not temporary_files(settings)
    assert set(Job.objects.filter(lane="heavy").values_list("state", flat=True)) == {"waiting"}
    assert files.names("heavy/") == []
    with pytest.raises(OSError):
        urlopen(f"{server.url}/healthz")
    assert again.process_id != running[0].process_id


@pytest.mark.long
def test_a_worker_that_spawns_shows_as_broken_until_it_runs_jobs_and_logs_no_cell(
    server_environment, tmp_path, misbehaving_kinds, client, owner
):
    (tmp_path / "broken").touch()
    environment = server_environment | customised(tmp_path, SPAWNING) | {"LABELAUDIT_LEASE_SECONDS": "3"}
    worker = Command("worker", "--quick=0", "--heavy=1", log=tmp_path / "log", **environment)
    client.force_login(owner)
    try:
        wait_for(Worker.objects.filter(states__heavy="broken").exists, "the worker to be found out")
        assert "takes no heavy" in client.get("/jobs/status/").text

        (tmp_path / "broken").unlink()
        reached(start("succeed", small=False), "done")
        reached(start("warn_and_quote_a_cell", "quoting", small=False), "failed")
        worker.wait_for_output("builtins.ValueError")
        wait_for(Worker.objects.filter(states__heavy="ready").exists, "the worker to be ready")
        assert "broken" not in client.get("/jobs/status/").text
    finally:
        assert worker.stop() == 0
    assert handlers.CELL not in worker.output
