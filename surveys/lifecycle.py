"""Every change of a survey's state: its pilot, the hand-ins, and the ways in which it ends.

Each takes the survey's lock first and assignments' locks second, so simultaneous hand-ins queue up
and an answer in flight is either counted or refused.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max

from surveys.announcements import announce
from surveys.instructions import store_instructions
from surveys.models import Answer, Assignment, Consensus, Decision, Example, Image, Item, Seat, Survey
from surveys.records import Question, SurveyError
from surveys.seating import finish_part, open_part
from surveys.settlement import decide_the_rest, settle

State = Assignment.State


def lock(survey_id: UUID) -> Survey:
    return Survey.objects.select_for_update().get(pk=survey_id)


@transaction.atomic
def hand_in(assignment: Assignment, after: int | None = None) -> None:
    """`after` is `handed_in` as the expert's page knew it, so that a second click spares the next part."""
    survey = lock(assignment.survey_id)
    assignment = survey.assignments.select_for_update().get(pk=assignment.pk)
    if not assignment.is_open or after not in (None, assignment.handed_in):
        return
    if assignment.part_remaining:
        raise SurveyError("Answer every item before handing in. “Cannot assess” counts as an answer.")
    part = assignment.seats.filter(position__range=(assignment.handed_in + 1, assignment.part_end))
    finish_part(survey, assignment)
    settle(survey, part)
    advance(survey)


def advance(survey: Survey) -> None:
    """Finish the survey if nobody has anything left to answer."""
    still_open = survey.assignments.filter(state=State.OPEN)
    if not survey.in_pilot and not still_open.exists():
        settle(survey, Seat.objects.filter(assignment__survey=survey))  # any that an upgrade left unsettled
        if not still_open.exists():
            _finish(survey)
    announce(survey)


@transaction.atomic
def end_pilot(
    survey_id: UUID, instructions: str, examples: Mapping[str, bytes], questions: Sequence[Question]
) -> None:
    """Open the survey proper with revised instructions. The questions may have gained choices."""
    survey = lock(survey_id)
    if survey.state != Survey.State.RATING or not survey.in_pilot:
        raise SurveyError("The pilot is not open.")
    survey.in_pilot, survey.questions = False, [asdict(question) for question in questions]
    survey.save(update_fields=["in_pilot", "questions"])
    store_instructions(survey, instructions, examples)
    survey.assignments.filter(is_pilot=True, state=State.OPEN).update(state=State.CLOSED)
    for assignment in survey.assignments.filter(state=State.WAITING):
        open_part(survey, assignment)
    advance(survey)


@transaction.atomic
def stop_survey(survey_id: UUID) -> None:
    """Withdraw the parts that nobody has begun. The survey finishes when the others are decided."""
    survey = lock(survey_id)
    if survey.state != Survey.State.RATING or survey.closed_early:
        return
    rating = list(survey.assignments.select_for_update().filter(is_tiebreak=False, is_pilot=False))
    seats = Seat.objects.filter(assignment__in=rating)
    begun = seats.filter(choices__isnull=False).aggregate(last=Max("part"))["last"]
    if begun is None:
        close_survey(survey_id)
        return
    withdrawn, _ = seats.filter(part__gt=begun).delete()
    if not withdrawn:
        raise SurveyError(
            "Every part has been begun, so there is none to withdraw. Let the panel finish, or close the "
            "survey early."
        )
    for assignment in rating:
        left = assignment.seats.aggregate(size=Count("pk"), parts=Count("part", distinct=True))
        assignment.size, assignment.parts = left["size"], left["parts"]
        if assignment.state == State.REPLACED:
            assignment.save()
        else:
            open_part(survey, assignment)
    survey.closed_early = True
    survey.save(update_fields=["closed_early"])
    advance(survey)


@transaction.atomic
def close_survey(survey_id: UUID) -> None:
    """Finish now. Saved answers vote, handed in or not. Does nothing to a survey that has ended."""
    survey = lock(survey_id)
    if survey.state == Survey.State.RATING:
        survey.closed_early = True
        _finish(survey)
        announce(survey)


@transaction.atomic
def cancel_survey(survey_id: UUID) -> None:
    """Stop without deciding more. The answers are kept. Does nothing to a survey that has ended."""
    survey = lock(survey_id)
    if survey.state == Survey.State.RATING:
        survey.assignments.filter(state__in=Assignment.UNFINISHED).update(state=State.CLOSED)
        survey.state = Survey.State.CANCELLED
        survey.save(update_fields=["state"])


@transaction.atomic
def resume_survey(survey_id: UUID) -> None:
    """Undo `cancel_survey`. Does nothing to a survey that is not cancelled."""
    survey = lock(survey_id)
    if survey.state != Survey.State.CANCELLED:
        return
    for assignment in survey.assignments.filter(state=State.CLOSED):
        if survey.in_pilot or not assignment.is_pilot:
            open_part(survey, assignment)
    survey.state = Survey.State.RATING
    survey.save(update_fields=["state"])


@transaction.atomic
def delete_survey(survey_id: UUID) -> None:
    if not Survey.objects.select_for_update().filter(pk=survey_id):
        return
    Assignment.objects.filter(survey=survey_id).update(state=State.CLOSED)
    Answer.objects.filter(seat__assignment__survey=survey_id).delete()
    Seat.objects.filter(assignment__survey=survey_id).delete()
    Consensus.objects.filter(decision__item__survey=survey_id).delete()
    Decision.objects.filter(item__survey=survey_id).delete()
    Image.objects.filter(item__survey=survey_id).delete()
    Example.objects.filter(survey=survey_id).delete()
    Assignment.objects.filter(survey=survey_id).delete()
    Item.objects.filter(survey=survey_id).delete()
    Survey.objects.filter(pk=survey_id).delete()


def _finish(survey: Survey) -> None:
    caught_up = survey.assignments.filter(state=State.WAITING, is_tiebreak=True, size__gt=0)
    caught_up.update(state=State.HANDED_IN)
    survey.assignments.filter(state__in=Assignment.UNFINISHED).update(state=State.CLOSED)
    decide_the_rest(survey)
    survey.state, survey.in_pilot = Survey.State.FINISHED, False
    survey.save(update_fields=["state", "in_pilot", "closed_early"])
