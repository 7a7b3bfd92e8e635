"""The one start, retry, cancel and advance for everything in requests.py."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labelaudit.audits.fields import as_json
from labelaudit.audits.models import Analysis, Dataset, Run
from labelaudit.audits.requests import AnyRequest, AnyResult, Request
from labelaudit.jobs import files, queue
from labelaudit.jobs.models import Job
from labelaudit.jobs.schedule import Schedule, StepFailedError

UPLOAD = "upload"
State = Analysis.State


def asked_of(subject: Dataset | Run, kind: type[Request], key: str = "") -> QuerySet[Analysis]:
    """Newest first."""
    return subject.analyses.filter(kind=kind.kind, key=key, run=subject if isinstance(subject, Run) else None)


@transaction.atomic
def start(subject: Dataset | Run, request: Request, upload: files.Draft | None = None) -> Analysis:
    """Asking for the same again finds it, and takes it up again if it had stopped."""
    run = subject if isinstance(subject, Run) else None
    dataset = (subject.dataset if isinstance(subject, Run) else subject).locked()
    for earlier in asked_of(subject, type(request), request.key):
        if as_json(AnyRequest, earlier.request) == as_json(AnyRequest, request):
            return retry(earlier)
        if not request.is_one_of_many:
            discard(earlier)
    analysis = dataset.analyses.create(run=run, kind=request.kind, key=request.key, request=request)
    if upload is not None:
        files.save(analysis.scope, UPLOAD, upload)
    advance(analysis.pk)
    return analysis


def find_or_start(subject: Dataset | Run, request: Request) -> Analysis:
    """For a page that needs it: a mere visit does not repeat what has failed."""
    latest = asked_of(subject, type(request), request.key).first()
    return latest if latest and latest.request == request else start(subject, request)


@transaction.atomic
def retry(analysis: Analysis) -> Analysis:
    stopped = Analysis.objects.filter(pk=analysis.pk, state__in=[State.FAILED, State.CANCELLED])
    if stopped.update(state=State.RUNNING, error="", finished=None):
        queue.forget_stopped(analysis.scope)
        advance(analysis.pk)
        analysis.refresh_from_db()
    return analysis


@transaction.atomic
def cancel(analysis: Analysis) -> None:
    if Analysis.objects.filter(pk=analysis.pk, state=State.RUNNING).update(state=State.CANCELLED):
        queue.cancel(analysis.scope)


@transaction.atomic
def withdraw(analysis: Analysis, reason: str) -> None:
    """Drop all that was computed. The request and its upload stay, so that `retry` starts afresh."""
    Analysis.objects.filter(pk=analysis.pk).update(state=State.FAILED, error=reason, result=None)
    Job.objects.filter(scope=analysis.scope).delete()
    for name in set(files.names(analysis.scope)) - {UPLOAD}:
        files.delete(analysis.scope, name)


@transaction.atomic
def discard(analysis: Analysis) -> None:
    Analysis.objects.filter(pk=analysis.pk).delete()
    queue.delete_scope(analysis.scope)


@transaction.atomic
def advance(analysis_id: int) -> None:
    """Queue whatever can start now, or note how it ended. Safe to repeat."""
    running = Analysis.objects.filter(pk=analysis_id, state=State.RUNNING)
    if (analysis := running.select_for_update(no_key=True).first()) is None:
        return
    schedule = Schedule(analysis.scope, analysis_id=analysis_id)
    try:
        if all(map(schedule.finished, analysis.request.stages(bool(analysis.run and analysis.run.is_small)))):
            running.update(state=State.DONE, finished=timezone.now())
    except StepFailedError as failure:
        running.update(state=State.FAILED, error=failure.job.error, finished=timezone.now())


def job_ended(job: Job) -> None:
    advance(job.params["analysis_id"])


def keep_result(analysis: Analysis, result: AnyResult) -> Callable[[], object]:
    """For a job's outcome to apply."""
    return lambda: Analysis.objects.filter(pk=analysis.pk).update(result=result)
