"""What an admin can do to a run that is under way."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from labelaudit.accounts.mail import notify
from labelaudit.accounts.models import User
from labelaudit.audits.datasets.examples import shown_examples
from labelaudit.audits.journal import record
from labelaudit.audits.models import Run
from labelaudit.audits.records import Screening
from labelaudit.audits.runs.briefing import Briefing, checked_briefing
from labelaudit.audits.runs.lifecycle import advance, locked, move
from labelaudit.audits.runs.options import check_some_items
from labelaudit.audits.runs.panel import find_or_invite, items_labelled_by
from labelaudit.audits.runs.status import is_decided
from labelaudit.audits.runs.succession import check_turn
from labelaudit.audits.runs.verdicts import Choices, as_chosen, decide, held_by
from labelaudit.jobs import queue
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from surveys import api as surveys

State = Run.State


@transaction.atomic
def approve(run: Run, admin: User, effort: Effort, choices: Choices) -> None:
    """`choices` must decide for everything that holds the run."""
    check_some_items(effort)
    budget, controls, dataset = effort.budget, effort.controls, run.dataset.locked()
    scope = "every flag" if budget is None else f"at most {budget} flagged rows"
    with _steering(run, admin, f"approved {scope} and {controls} controls", State.APPROVAL) as run:
        if left := [leak.title for leak in held_by(run) if leak.column not in choices]:
            raise InputError(
                f"Experts could tell a label from {', '.join(left)}. Decide first to show or hide each."
            )
        decide(dataset, admin, run.screening or Screening(run.roles.labels, []), choices)
        run.budget, run.controls, run.approved = budget, controls, True
        run.roles = as_chosen(run.roles, choices)
        run.save(update_fields=["budget", "controls", "approved", "roles"])


def cancel(run: Run, admin: User) -> None:
    """Answers are kept, so `retry` carries on where this stopped."""
    with _steering(run, admin, "cancelled the run", *(set(State) - set(Run.ENDED))) as run:
        queue.cancel(run.scope)
        if run.survey_id:
            surveys.cancel_survey(run.survey_id)
        move(run, State.CANCELLED)


def retry(run: Run, admin: User) -> None:
    with _steering(run, admin, "retried the run", State.FAILED, State.CANCELLED) as run:
        if not (run.compared_with_id or is_decided(run)):
            check_turn(run.dataset)
        queue.forget_stopped(run.scope)
        if run.survey_id:
            surveys.resume_survey(run.survey_id)
        run.error = ""
        move(run, State.TRAINING)


def end_pilot(run: Run, admin: User, briefing: Briefing) -> None:
    """The classes of `briefing` come after those offered so far, which the pilot's answers may have used."""
    from labelaudit.audits.runs.review import questions_of  # needs pandas, which most requests do without

    with _steering(run, admin, "ended the pilot", State.REVIEWING) as run:
        assert run.survey_id
        extra = {
            label: list(
                dict.fromkeys([*run.extra_classes.get(label, ()), *briefing.extra_classes.get(label, ())])
            )
            for label in run.extra_classes | briefing.extra_classes
        }
        revised = checked_briefing(run.dataset, run.label_names, replace(briefing, extra_classes=extra))
        run.instructions, run.extra_classes = revised.instructions, revised.extra_classes
        run.save(update_fields=Briefing.names())
        examples = shown_examples(run.dataset, run.instructions)
        surveys.end_pilot(run.survey_id, run.instructions, examples, questions_of(run))


def stop(run: Run, admin: User) -> None:
    with _steering(run, admin, "stopped the survey after the parts begun", State.REVIEWING) as run:
        assert run.survey_id
        surveys.stop_survey(run.survey_id)


def name_recorder(run: Run, admin: User, username: str) -> None:
    """With no name, the panel no longer sees unresolved items."""
    person = User.objects.named(username) if username else None
    with _steering(run, admin, f"named {person or 'nobody'} to record the consensus", *State) as run:
        if run.survey_id is None:
            raise InputError("This run has no survey.")
        if username and person not in run.panel():
            raise InputError(f"{username} is not on this panel.")
        surveys.name_recorder(run.survey_id, person.pk if person else None)


def close_early(run: Run, admin: User) -> None:
    with _steering(run, admin, "closed the survey early", State.REVIEWING) as run:
        assert run.survey_id
        surveys.close_survey(run.survey_id)


@transaction.atomic  # a refused replacement invites nobody
def replace_expert(run: Run, admin: User, absent: User, username: str, raters: Collection[str] = ()) -> None:
    """`raters` are the names under which the newcomer gave original labels."""
    newcomer = find_or_invite(run.dataset, admin, username)
    action = f"replaced {absent} with {newcomer}"
    with _steering(run, admin, action, *(set(State) - {State.SCORING, State.DONE})) as run:
        panel = run.panel()
        if absent not in panel or newcomer in panel:
            raise InputError("Replace someone who is on the panel with someone who is not.")
        run.rater_experts |= dict.fromkeys(raters, newcomer.pk)
        run.save(update_fields=["rater_experts"])
        if run.survey_id:
            surveys.replace_expert(run.survey_id, absent.pk, newcomer.pk, items_labelled_by(run, newcomer))
        if absent == run.tiebreaker:
            run.tiebreaker = newcomer
            run.save(update_fields=["tiebreaker"])
        else:
            run.experts.remove(absent)
            run.experts.add(newcomer)


def remind(run: Run, admin: User) -> list[User]:
    """Mail the experts who have items waiting, at most once an hour, and return those reached."""
    with _steering(run, admin, "reminded the experts", State.REVIEWING) as run:
        assert run.survey_id
        waiting = [one.expert_id for one in surveys.progress(run.survey_id).experts if one.state == "open"]
        hour = f"{timezone.now():%Y-%m-%d %H}"
        experts = User.objects.filter(pk__in=waiting)
        return notify(experts, "reminder", scope=run.scope, key=hour, path=reverse("surveys:inbox"))


@contextmanager
def _steering(run: Run, admin: User, action: str, *states: str) -> Iterator[Run]:
    with transaction.atomic():
        current = locked(run.pk)
        if current is None or current.state not in states:
            raise InputError("The run has moved on, so that is no longer possible.")
        record(current, admin, action)
        try:
            yield current
        except surveys.SurveyError as error:
            raise InputError(str(error)) from error
        advance(run.pk)
