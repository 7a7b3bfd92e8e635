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
from tests.support.processes import Server, wait_for

# Python runs this at the start of each process. The handlers themselves can load only after Django.
SITECUSTOMIZE = f"from labelaudit.jobs.kinds import KINDS, Kind; KINDS.update({handlers.KINDS!r})"


def reached(job, state, **fields):
    return wait_for(Job.objects.filter(pk=job.pk, state=state, **fields).first, f"{job.key} to be {state}")


def test_a_real_worker_keeps_lanes_apart_outlives_deaths_and_stops_cleanly(
    server_environment, tmp_path, misbehaving_kinds
):
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    paths = os.pathsep.join(map(str, [tmp_path, Path(__file__).parents[3]]))
    environment = {"LABELAUDIT_SWEEP_SECONDS": "0.2", "PYTHONPATH": paths}
    server = Server("serve", log=tmp_path / "log", **server_environment, **environment)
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
    finally:
        status = server.stop()
    assert status == 0
    assert not Worker.objects.exists()
    assert set(Job.objects.filter(lane="heavy").values_list("state", flat=True)) == {"waiting"}
    assert files.names("heavy/") == []
    with pytest.raises(OSError):
        urlopen(f"{server.url}/healthz")
    assert again.process_id != running[0].process_id
