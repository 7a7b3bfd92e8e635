"""How the rest of the application asks for background work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from django.db import transaction
from django.db.models.functions import Now

from labelaudit.jobs.broker import wake
from labelaudit.jobs.erasing import discard
from labelaudit.jobs.kinds import KINDS
from labelaudit.jobs.models import Job, Lane, StoredFile


@dataclass(frozen=True)
class Outcome:
    """Stored in one transaction, once, and only if the attempt is still the job's current one."""

    files: Mapping[str, bytes] = field(default_factory=dict)  # saved under the job's scope
    apply: Callable[[], object] | None = None


def enqueue(
    scope: str, kind: str, key: str, params: Mapping[str, int | str], title: str = "", *, small: bool = False
) -> Job:
    """The job with this scope and key, queued now unless it exists already."""
    lane = Lane.QUICK if small else Lane(KINDS[kind].lane)
    fields = {"kind": kind, "params": dict(params), "lane": lane, "title": title}
    job, created = Job.objects.get_or_create(scope=scope, key=key, defaults=fields)
    if created:
        transaction.on_commit(partial(wake, lane))
    return job


def cancel(scope: str) -> None:
    """A running job is interrupted within seconds, and stores nothing in any case."""
    Job.objects.filter(scope=scope, state__in=Job.PENDING).update(
        state=Job.State.CANCELLED, finished_at=Now()
    )


def forget_stopped(scope: str) -> None:
    """So that the failed and cancelled jobs can be queued afresh."""
    Job.objects.filter(scope=scope, state__in=[Job.State.FAILED, Job.State.CANCELLED]).delete()


def delete_scope(prefix: str) -> None:
    """Remove all jobs and files under a scope such as "dataset/3/"."""
    with transaction.atomic():
        # Jobs first: this waits for one that is storing its outcome, whose files then go too.
        Job.objects.filter(scope__startswith=prefix).delete()
        discard(StoredFile.objects.filter(scope__startswith=prefix))
