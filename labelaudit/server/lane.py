"""Inside a lane: a Celery worker and its pool.

Linux forks these processes. macOS spawns them, and they then load this module before Django is set up.
"""

import os
import signal
import threading
import time

from celery import Celery, shared_task, signals
from celery.loaders.app import AppLoader
from django.apps import apps
from django.db import close_old_connections

from labelaudit.jobs.kinds import WORK_TASK
from labelaudit.server.startup import start_django

HEAVY_NICENESS = 5  # pages and quick jobs get about three times the heavy lane's share of a busy core


class Loader(AppLoader):
    """Celery hands this to each process of the pool."""

    def on_worker_init(self) -> None:
        _be_set_up()


@signals.setup_logging.connect
def keep_the_private_logs(**details: object) -> None:
    """Unless someone listens here, Celery adds handlers of its own, which would quote exceptions."""


@shared_task(name=WORK_TASK)
def work(lane: str, worker: str) -> None:
    from labelaudit.jobs.execution import run_waiting_jobs
    from labelaudit.jobs.models import Worker
    from labelaudit.jobs.sweep import set_lane_state

    close_old_connections()
    run_waiting_jobs(lane, worker)
    set_lane_state(worker, lane, Worker.LaneState.READY)


def run_lane(lane: str, count: int, name: str, supervisor: int) -> None:
    os.setpgid(0, 0)  # so that the lane and its children can be killed as one
    threading.Thread(target=_die_with, args=(supervisor,), daemon=True).start()
    _be_set_up()
    from labelaudit.jobs.app import CONFIGURATION
    from labelaudit.jobs.broker import queue_name
    from labelaudit.jobs.models import Lane

    if lane == Lane.HEAVY:
        os.nice(HEAVY_NICENESS)
    app = Celery("labelaudit", loader=Loader, fixups=[])
    app.conf.update(
        CONFIGURATION,
        # No limit: a worker that is at its limit when Redis dies never notices, and never reconnects.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_max_memory_per_child=2**20,  # KiB; a fresh process hands a large job's memory back
        worker_proc_alive_timeout=60,  # a spawned one can take longer to start than Celery expects
    )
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


def _be_set_up() -> None:
    if not apps.ready:
        start_django()


def _die_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
