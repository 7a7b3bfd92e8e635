"""What a page shows about the jobs that it waits for."""

from collections.abc import Iterable
from typing import Any

from django.core import signing

from labelaudit.jobs.models import Job, Worker

TICKET_SECONDS = 12 * 3600


def lacks_worker(jobs: Iterable[Job]) -> bool:
    """Whether one of these jobs is pending in a lane that no sound worker serves."""
    lanes = {job.lane for job in jobs if job.is_pending}
    if not lanes:
        return False
    return not lanes <= {lane for worker in Worker.alive() for lane in lanes if worker.working_slots(lane)}


def progress_context(jobs: Iterable[Job], user_id: int) -> dict[str, Any]:
    jobs = list(jobs)
    # Jobs know nothing of owners. A page that may show them vouches for this user with a signed list.
    ticket = signing.dumps([job.pk for job in jobs], salt=_salt(user_id), compress=True)
    return {"jobs": jobs, "ticket": ticket, "no_worker": lacks_worker(jobs)}


def jobs_on_ticket(ticket: str, user_id: int) -> list[Job]:
    ids = signing.loads(ticket, salt=_salt(user_id), max_age=TICKET_SECONDS)
    jobs = Job.objects.in_bulk(ids)
    return [jobs[pk] for pk in ids if pk in jobs]


def _salt(user_id: int) -> str:
    return f"jobs.progress.{user_id}"
