"""A run's state follows from its steps and its survey. `advance` works it out, at any time."""

from uuid import UUID

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from labelaudit.accounts.mail import Event, notify
from labelaudit.accounts.models import User
from labelaudit.audits.journal import record, record_once
from labelaudit.audits.models import Run
from labelaudit.audits.runs import steps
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
    record(run, None, f"moved the run to “{run.get_state_display()}”")
    if event := MAIL_ON_REACHING.get(state):
        notify([run.launched_by], event, scope=run.scope, key=str(run.finished), path=run.get_absolute_url())


def job_ended(job: Job) -> None:
    advance(job.params["run_id"])


def survey_progressed(survey_id: UUID) -> None:
    for run_id in Run.objects.filter(survey_id=survey_id).values_list("pk", flat=True):
        advance(run_id)


def advance_all() -> None:
    """For the periodic sweep: a process can die between a hand-in and the call that reports it."""
    for run_id in Run.objects.filter(state=Run.State.REVIEWING).values_list("pk", flat=True):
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
        if _experts_are_busy(run):
            start(confident)
            return Run.State.REVIEWING
    return Run.State.DONE if finished(confident) and finished(steps.score(run)) else Run.State.SCORING


def _experts_are_busy(run: Run) -> bool:
    if run.survey_id is None:
        return False
    progress = surveys.progress(run.survey_id)
    for assignment in progress.experts:
        if assignment.state == "open":
            event: Event = "tiebreaks" if assignment.is_tiebreak else "survey"
            expert, mail = User.objects.filter(pk=assignment.expert_id), f"{event}/{assignment.expert_id}"
            inbox = reverse("surveys:inbox")
            if mail not in run.notified and notify(expert, event, scope=run.scope, key="opened", path=inbox):
                run.notified.append(mail)
                run.save(update_fields=["notified"])
        elif assignment.state == "handed_in" and assignment.total:
            work = "tiebreaks" if assignment.is_tiebreak else "answers"
            record_once(run, assignment.expert, f"handed in their {work}")
    return progress.state != "finished"
