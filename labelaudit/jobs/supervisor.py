"""Runs one Celery worker a lane, replaces any that dies, and sweeps in between."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.db import Error, close_old_connections, connections

from labelaudit.jobs.app import WORK_TASK, app
from labelaudit.jobs.broker import queue_name
from labelaudit.jobs.execution import run_waiting_jobs
from labelaudit.jobs.models import Lane
from labelaudit.jobs.sweep import is_keeping_up, report_in, sign_off, sweep

logger = logging.getLogger(__name__)
HEAVY_NICENESS = 5  # pages and quick jobs get about three times the heavy lane's share of a busy core


@app.task(name=WORK_TASK)
def work(lane: str, worker: str) -> None:
    close_old_connections()
    run_waiting_jobs(lane, worker)


class LaneProcess:
    """A Celery worker and its children."""

    def __init__(self, lane: str, count: int, worker: str) -> None:
        self.lane, self.count, self.worker = lane, count, worker
        self._start()

    def revive(self) -> None:
        """Start again if it has died, or has sat for a whole lease beside waiting jobs."""
        if is_keeping_up(self.worker, self.lane):
            self.sweeps_idle = 0
        else:
            self.sweeps_idle += 1
        if not self.process.is_alive() or self.sweeps_idle * settings.JOB_SWEEP_PERIOD > settings.JOB_LEASE:
            logger.warning("The %s lane has stopped taking jobs. Starting it again.", self.lane)
            self.kill()
            self._start()

    def kill(self) -> None:
        """A job stores all of its outcome or none, so there is nothing to wait for."""
        assert self.process.pid is not None
        self.process.kill()
        with suppress(OSError):  # its children may have gone already
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()

    def _start(self) -> None:
        connections.close_all()  # a connection must not cross a fork
        arguments = (self.lane, self.count, self.worker, os.getpid())
        self.process = multiprocessing.get_context("fork").Process(target=_run_lane, args=arguments)
        self.process.start()
        self.sweeps_idle = 0


def supervise(name: str, slots: Mapping[str, int], parent: int | None) -> None:
    """Work until interrupted, or until the process `parent` has gone."""
    lanes: list[LaneProcess] = []
    try:
        report_in(name, slots)
        for module in settings.JOB_PRELOAD:
            import_module(module)
        gc.freeze()  # keeps the imported objects' memory shared between the forks
        lanes.extend(LaneProcess(lane, count, name) for lane, count in slots.items() if count)
        while parent in (None, os.getppid()):
            try:
                close_old_connections()
                report_in(name, slots)
                for lane in lanes:
                    lane.revive()
                sweep(name, slots)
            except Error as error:
                logger.warning("The database is unreachable (%s). Trying again.", type(error).__name__)
            except Exception:
                logger.exception("The sweep failed")
            time.sleep(settings.JOB_SWEEP_PERIOD.total_seconds())
    finally:
        for lane in lanes:
            lane.kill()
        connections.close_all()
        with suppress(Error):  # then the leases run out
            sign_off(name)


def _run_lane(lane: str, count: int, name: str, supervisor: int) -> None:
    os.setpgid(0, 0)  # so that the lane and its children can be killed as one
    if lane == Lane.HEAVY:
        os.nice(HEAVY_NICENESS)
    threading.Thread(target=_die_with, args=(supervisor,), daemon=True).start()
    app.Worker(
        hostname=f"{lane}@{name}",
        queues=[queue_name(lane, name)],
        concurrency=count,
        pool="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _die_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
