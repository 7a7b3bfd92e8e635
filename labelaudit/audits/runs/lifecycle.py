"""A run's state follows from its steps and its survey. `advance` works it out, at any time."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from labelaudit.accounts.mail import Event, notify
from labelaudit.audits.journal import record
from labelaudit.audits.models import Run
from labelaudit.audits.runs import steps
from labelaudit.audits.runs.notices import tell_of_progress
from labelaudit.jobs.models import Job
from labelaudit.jobs.schedule import Schedule, StepFailedError
from surveys import api as surveys

MAIL_ON_REACHING: dict[str, Event] = {Run.State.DONE: "finished", Run.State.FAILED: "failed"}


def locked(run_id: int) -> Run | None:
    """The run, held until the transaction ends, so that changes to one run happen in turn."""
    runs = Run.objects.select_related("dataset").defer("dataset__preview", "dataset__proposal")
    return runs.select_for_update(no_key=True, of=["self"]).filter(pk=run_id).first()


@transaction.atomic
def advance(run_id: int) -> None:
    """Queue whatever the run needs next, and move it to the state that this amounts to."""
    run = locked(run_id)
    if run is None or run.state in Run.ENDED:
        return
    try:
        state = _queue_next_steps(run)
    except StepFailedError as failure:
        state, run.error = Run.State.FAILED, f"{failure.job.title}: {failure.job.error}"
    if state != run.state:
        move(run, state)


def move(run: Run, state: str) -> None:
    run.state = state
    run.finished = timezone.now() if state in Run.ENDED else None
    run.save(update_fields=["state", "error", "finished"])
    record(run, None, action := f"moved the run to “{run.get_state_display()}”")
    is_rescored = state == Run.State.DONE and run.events.filter(action=action).count() > 1
    if (event := MAIL_ON_REACHING.get(state)) and not is_rescored:
        notify([run.launched_by], event, scope=run.scope, key=str(run.finished), path=run.get_absolute_url())


def job_ended(job: Job) -> None:
    advance(job.params["run_id"])


def advance_due() -> None:
    """For the periodic sweep: runs that wait for the clock, or for the scores of the round before."""
    due = Q(due_at__lte=timezone.now())
    waiting = Run.objects.filter(due | Q(state=Run.State.SCORING, previous__isnull=False))
    for run_id in waiting.values_list("pk", flat=True):
        with transaction.atomic():
            Run.objects.filter(due, pk=run_id).update(due_at=None)
            advance(run_id)


def _queue_next_steps(run: Run) -> str:
    schedule = Schedule(run.scope, run_id=run.pk)
    start, finished = schedule.start, schedule.finished
    if not (finished(steps.prepare(run)) and finished(steps.train(run, "plain"))):
        return Run.State.TRAINING
    # Queued only once the survey is on its way, so that experts never wait for these fits.
    confident = steps.train(run, "confident")
    if run.compared_with_id is None:
        if not finished(steps.flag(run)):
            return Run.State.TRAINING
        if run.screening and not run.approved:
            start(confident)
            return Run.State.APPROVAL
        if not run.sent:
            # An attempt that ended without a survey had stopped for the approval which has come since.
            schedule.forget_done(steps.open_survey(run))
            finished(steps.open_survey(run))
            return Run.State.TRAINING
        if _experts_are_busy(run, schedule):
            start(confident)
            return Run.State.REVIEWING
    if not finished(confident):
        return Run.State.SCORING
    if run.previous and run.previous.state == Run.State.SCORING:  # the results quote that round's
        return Run.State.SCORING
    return Run.State.DONE if finished(steps.score(run)) else Run.State.SCORING


def _experts_are_busy(run: Run, schedule: Schedule) -> bool:
    if run.survey_id is None:
        return False
    progress = surveys.progress(run.survey_id)
    tell_of_progress(run, progress)
    if progress.state == "finished":
        return False
    for step in steps.live_yield(run, progress):
        last = schedule.jobs.get(step.kind)
        if last and not last.is_pending and last.params["as_of"] != step.params["as_of"]:
            schedule.jobs.pop(step.kind).delete()
        schedule.start([step])  # the experts go on whatever becomes of it
    return True
