"""Putting a newcomer in the place of an absent expert."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction

from surveys.creation import check_experts
from surveys.lifecycle import advance, lock
from surveys.models import Assignment, Item, Seat, Survey
from surveys.records import SurveyError
from surveys.seating import Place, assign, assign_pilot
from surveys.settlement import settle


@transaction.atomic
def replace_expert(survey_id: UUID, old: int, new: int, barred: Collection[UUID] = ()) -> None:
    """The absent expert's saved answers keep their votes; the newcomer gets what is left, part by part.

    `barred` names further items that the newcomer must not see. Where they are barred from an item,
    its tiebreaker gives the missing vote.
    """
    survey = lock(survey_id)
    if survey.state != Survey.State.RATING:
        raise SurveyError("Experts can be replaced only while the survey is open.")
    check_experts([new])
    if survey.assignments.filter(expert=new).exists():
        raise SurveyError("Choose someone who has not been on this panel: an item needs independent answers.")
    unfinished = list(
        survey.assignments.select_for_update().filter(expert=old, state__in=Assignment.UNFINISHED)
    )
    if not unfinished:
        raise SurveyError("That expert has nothing left to answer in this survey.")
    _bar(survey, new, barred)
    if survey.tiebreaker_id == old:
        survey.tiebreaker_id = new
    if survey.recorder_id == old:
        survey.recorder_id = new
    survey.save(update_fields=["tiebreaker", "recorder"])
    for assignment in unfinished:
        assignment.state = Assignment.State.REPLACED
        assignment.save(update_fields=["state"])
        if not assignment.is_pilot:
            _pass_on(survey, assignment, new)
    if survey.in_pilot:
        assign_pilot(survey, new)
    settle(survey, Seat.objects.filter(assignment__in=unfinished))
    advance(survey)


def _bar(survey: Survey, user_id: int, keys: Collection[UUID]) -> None:
    items = list(survey.items.filter(key__in=keys).only("survey", "barred"))
    for item in items:
        item.barred.append(user_id)
    Item.objects.bulk_update(items, ["barred"], batch_size=500)


def _pass_on(survey: Survey, assignment: Assignment, new: int) -> None:
    left = assignment.seats.filter(choices__isnull=True).exclude(role=Seat.Role.REPEAT)
    places = [
        Place(item, role, part)
        for item, role, part, barred in left.values_list("item", "role", "part", "item__barred")
        if new not in barred
    ]
    repeats = assignment.seats.filter(role=Seat.Role.REPEAT).count()
    share = repeats and repeats / (assignment.size - repeats)
    assign(survey, new, places, is_tiebreak=assignment.is_tiebreak, repeat_share=share)
