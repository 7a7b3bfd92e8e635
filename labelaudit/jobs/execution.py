"""One attempt at a job: claim it with a lease, compute, and store the outcome if the lease still holds."""

import logging
import os
import time
import uuid
from contextlib import ExitStack
from datetime import timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now
from django.utils.module_loading import import_string
from pydantic import validate_call

from labelaudit.jobs import files
from labelaudit.jobs.disk import DISK_FULL, is_disk_full
from labelaudit.jobs.kinds import KINDS
from labelaudit.jobs.lease import LeaseLost, holding_lease, reconnect
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import Outcome
from labelaudit.jobs.scratch import scratch_folder
from pipelines.errors import InputError

logger = logging.getLogger(__name__)
RETRY_DELAY_IN_SWEEPS = 2


def run_waiting_jobs(lane: str, worker: str) -> int:
    """Work until the lane is empty, and say how many attempts that took."""
    attempts = 0
    while job := claim_next(lane, worker):
        attempt(job)
        attempts += 1
    return attempts


def due_jobs(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(lane=lane, state=Job.State.WAITING, due_at__lte=Now())


def claim_next(lane: str, worker: str) -> Job | None:
    """The oldest job of the scope that has the fewest running, so that runs share the workers."""
    running = Job.objects.filter(scope=OuterRef("scope"), state=Job.State.RUNNING).order_by()
    share = Subquery(running.values("scope").annotate(count=Count("pk")).values("count"))
    in_turn = due_jobs(lane).annotate(share=share).order_by(F("share").asc(nulls_first=True), "pk")
    while (pk := in_turn.values_list("pk", flat=True).first()) is not None:
        lease = uuid.uuid4()
        Job.objects.filter(pk=pk, state=Job.State.WAITING).update(
            state=Job.State.RUNNING,
            attempts=F("attempts") + 1,
            lease=lease,
            lease_ends_at=Now() + settings.JOB_LEASE,
            worker=worker,
            process_id=os.getpid(),
            started_at=Now(),
        )
        if job := Job.objects.filter(pk=pk, lease=lease).first():
            return job
    return None


def attempt(job: Job) -> None:
    started = time.monotonic()
    try:
        with ExitStack() as drafts:
            with scratch_folder(), holding_lease(job) as progress:
                outcome = validate_call(import_string(KINDS[job.kind].handler))(progress, **job.params)
                made = {name: drafts.enter_context(files.drafted(raw)) for name, raw in outcome.files.items()}
            _store(job, made, outcome)
        logger.info("Finished %s in %.1f s", job, time.monotonic() - started)
    except LeaseLost:
        reconnect()
        logger.info("Dropped %s: it was cancelled, deleted or given to another worker", job)
    except InputError as error:
        fail(job, error.text)
    except MemoryError:
        fail(job, "The worker ran out of memory. Use fewer rows or columns, or a larger machine.")
    except (OperationalError, InterfaceError, OSError) as error:
        logger.warning("Interrupted %s", job, exc_info=True)
        reconnect()
        reason = (
            f"The database or another service kept failing ({type(error).__name__}). "
            "Check the status page and the server's log, then retry."
        )
        delay = RETRY_DELAY_IN_SWEEPS * job.attempts**2 * settings.JOB_SWEEP_PERIOD
        retry_or_fail(job, DISK_FULL if is_disk_full(error) else reason, delay)
    except Exception as error:
        if fail(job, f"An internal error ({type(error).__name__}). The server's log says where."):
            logger.exception("Failed %s", job)
    follow_up(Job.objects.filter(pk=job.pk))


def retry_or_fail(job: Job, reason: str, delay: timedelta = timedelta()) -> None:
    if job.attempts >= settings.JOB_MAX_ATTEMPTS:
        fail(job, f"Gave up after {job.attempts} attempts. {reason}")
    else:
        job.while_leased().update(
            state=Job.State.WAITING, progress=0, message="Interrupted; starting again", due_at=Now() + delay
        )


def fail(job: Job, reason: str) -> bool:
    return _finish(job, state=Job.State.FAILED, error=reason)


def follow_up(jobs: QuerySet[Job]) -> None:
    """Call `then` for those of the jobs that still owe it. What raises is left for the next sweep."""
    for job in jobs.filter(then_due=True):
        try:
            import_string(KINDS[job.kind].then)(job)
        except Exception:
            logger.exception("Could not follow up on %s", job)
        else:
            Job.objects.filter(pk=job.pk, lease=job.lease, state=job.state).update(then_due=False)


def _store(job: Job, made: dict[str, files.Draft], outcome: Outcome) -> None:
    with transaction.atomic():
        if not job.while_leased().exists():
            raise LeaseLost
        for name, content in made.items():
            files.save(job.scope, name, content)
        if outcome.apply:
            outcome.apply()
        # The check that counts. It comes last because whoever cancels locks their own rows before the job.
        if not _finish(job, state=Job.State.DONE, progress=1):
            raise LeaseLost


def _finish(job: Job, **fields: object) -> bool:
    then_due = bool(KINDS[job.kind].then)
    return bool(job.while_leased().update(message="", finished_at=Now(), then_due=then_due, **fields))
