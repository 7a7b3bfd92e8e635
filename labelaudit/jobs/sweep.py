"""Finds what a lost message or a dead process left behind. Any number of workers may sweep at once."""

import logging
import os
from collections.abc import Mapping
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from labelaudit.jobs.broker import wake
from labelaudit.jobs.erasing import erase_discarded
from labelaudit.jobs.execution import due_jobs, follow_up, retry_or_fail
from labelaudit.jobs.models import Job, Worker
from labelaudit.jobs.scratch import remove_abandoned

logger = logging.getLogger(__name__)
KEPT_FOR = timedelta(days=7)  # an ended job serves only the status page, and whoever looks for a fault
DIED = (
    "The worker process died each time, most often for lack of memory. "
    "Use fewer rows or columns, fewer jobs at once or a larger machine, then retry."
)


def report_in(worker: str, slots: Mapping[str, int]) -> None:
    if not Worker.objects.filter(name=worker).update(slots=slots, seen_at=Now()):
        Worker.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()
        Worker.objects.create(name=worker, slots=slots, seen_at=Now())


def lane_state(worker: str, lane: str) -> str:
    states = Worker.objects.filter(name=worker).values_list("states", flat=True).first() or {}
    return states.get(lane, Worker.LaneState.STARTING)


def set_lane_state(worker: str, lane: str, state: str) -> None:
    if lane_state(worker, lane) != state:
        with transaction.atomic():  # the other lane writes to the same row
            for row in Worker.objects.select_for_update().filter(name=worker):
                row.states[lane] = state
                row.save(update_fields=["states"])


def sign_off(worker: str) -> None:
    """Hand back a stopped worker's jobs. Being stopped does not count against them."""
    Job.objects.filter(state=Job.State.RUNNING, worker=worker).update(
        state=Job.State.WAITING, attempts=F("attempts") - 1, progress=0, message=""
    )
    Worker.objects.filter(name=worker).delete()


def sweep(worker: str, slots: Mapping[str, int]) -> None:
    running = Job.objects.filter(state=Job.State.RUNNING)
    expired = running.filter(lease_ends_at__lt=Now())
    # A worker can see its own processes, so it need not wait for their leases to end.
    orphaned = [job for job in running.filter(worker=worker) if not _process_exists(job.process_id)]
    for job in {*expired, *orphaned}:
        logger.warning("Lost the process that ran %s, attempt %d", job, job.attempts)
        retry_or_fail(job, DIED)

    for lane, count in slots.items():
        idle = count - running.filter(worker=worker, lane=lane).count()
        for _ in range(min(idle, due_jobs(lane).count())):
            wake(lane, worker)

    follow_up(Job.objects.all())
    Job.objects.filter(finished_at__lt=Now() - KEPT_FOR, then_due=False).delete()
    remove_abandoned()
    erase_discarded(seconds=settings.JOB_SWEEP_PERIOD.total_seconds())
    for hook in settings.JOB_SWEEP_HOOKS:
        import_string(hook)()


def _process_exists(process_id: int | None) -> bool:
    assert process_id is not None, "claiming a job records the process"
    try:
        os.kill(process_id, 0)
    except OSError:
        return False
    return True
