"""Runs one Celery worker a lane, replaces any that dies, and sweeps in between."""

import gc
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

from billiard import get_start_method
from django.conf import settings
from django.db import Error, close_old_connections, connections

from labelaudit.jobs.broker import wake
from labelaudit.jobs.disk import is_disk_full
from labelaudit.jobs.execution import due_jobs
from labelaudit.jobs.models import Job, Worker
from labelaudit.jobs.scratch import remove_of_group
from labelaudit.jobs.sweep import lane_state, report_in, set_lane_state, sign_off, sweep
from labelaudit.server.lane import run_lane

logger = logging.getLogger(__name__)
State = Worker.LaneState


class LaneProcess:
    """A Celery worker and its children."""

    def __init__(self, lane: str, count: int, worker: str) -> None:
        self.lane, self.count, self.worker = lane, count, worker
        self.stalled, self.patience = timedelta(), settings.JOB_LEASE
        self._start()

    def look_after(self) -> None:
        """Being alive proves nothing: a lane has to run jobs or, if none are due, to have answered."""
        state = lane_state(self.worker, self.lane)
        if not self.process.is_alive():
            self._restart(state)
        elif self._is_working(state):
            self.stalled, self.patience = timedelta(), settings.JOB_LEASE
            set_lane_state(self.worker, self.lane, State.READY)
            return
        elif self.stalled > self.patience:
            self.patience = 3 * self.stalled  # it may only be slow to start
            self._restart(state)
        self.stalled += settings.JOB_SWEEP_PERIOD
        if self.stalled > settings.JOB_LEASE / 2:
            set_lane_state(self.worker, self.lane, State.BROKEN)
        wake(self.lane, self.worker)

    def kill(self) -> None:
        """A job stores all of its outcome or none, so there is nothing to wait for."""
        assert self.process.pid is not None
        self.process.kill()
        with suppress(OSError):  # its children may have gone already
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        remove_of_group(self.process.pid)

    def _is_working(self, state: str) -> bool:
        running = Job.objects.filter(state=Job.State.RUNNING, worker=self.worker, lane=self.lane)
        return running.exists() or (state == State.READY and not due_jobs(self.lane).exists())

    def _restart(self, state: str) -> None:
        logger.warning("The %s lane is not taking jobs. Starting it again.", self.lane)
        self.kill()
        if state == State.READY:
            set_lane_state(self.worker, self.lane, State.STARTING)
        self._start()

    def _start(self) -> None:
        connections.close_all()  # a connection must not cross a fork
        context = multiprocessing.get_context(get_start_method())  # the platform's, as Celery has it
        arguments = (self.lane, self.count, self.worker, os.getpid())
        self.process = context.Process(target=run_lane, args=arguments)  # type: ignore[attr-defined]
        self.process.start()


def supervise(name: str, slots: Mapping[str, int], parent: int | None) -> None:
    """Work until interrupted, or until the process `parent` has gone."""
    lanes: list[LaneProcess] = []
    try:
        report_in(name, slots)
        Worker.objects.filter(name=name).update(states={})  # of a killed worker with this name
        if get_start_method() == "fork":  # spawned processes share nothing, and import what their jobs need
            for module in settings.JOB_PRELOAD:
                import_module(module)
            gc.freeze()  # keeps the imported objects' memory shared between the forks
        lanes.extend(LaneProcess(lane, count, name) for lane, count in slots.items() if count)
        while parent in (None, os.getppid()):
            try:
                close_old_connections()
                report_in(name, slots)
                for lane in lanes:
                    lane.look_after()
                sweep(name, slots)
            except Error as error:
                cause = "The disk is full" if is_disk_full(error) else "The database is unreachable"
                logger.warning("%s (%s). Trying again.", cause, type(error).__name__)
            except Exception:
                logger.exception("The sweep failed")
            time.sleep(settings.JOB_SWEEP_PERIOD.total_seconds())
    finally:
        for lane in lanes:
            lane.kill()
        connections.close_all()
        with suppress(Error):  # then the leases run out
            sign_off(name)
