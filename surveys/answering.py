"""Saving an expert's answer, and finding their next item."""

from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from surveys.models import Answer, Assignment, Seat
from surveys.records import SurveyError

ANY_VIEWING = object()


@transaction.atomic
def save_answer(
    assignment: Assignment,
    position: int,
    choices: list[int | None],
    *,
    note: str = "",
    seconds: float | None = None,
    submission: UUID | None = None,
    revision: int = 0,
    replaces: object = ANY_VIEWING,
) -> None:
    """Store the answer once, however often it is sent, and bring `assignment` up to date.

    `replaces` is the seat's `viewing` when the page was made, so that an old tab cannot undo a newer one.
    """
    locked = Assignment.objects.select_for_update().filter(pk=assignment.pk)
    vars(assignment).update(locked.values("state", "answered", "handed_in", "part_end").get())
    seat = next(iter(Seat.objects.filter(assignment_id=assignment.pk, position=position)), None)
    viewing = submission or uuid4()
    if seat and (seat.choices, seat.note) == (choices, note):
        # An edit that led back to the saved answer is stored too: the one before it may still be on its way.
        is_change_back = revision and seat.viewing in (replaces, viewing)
        if not (is_change_back and assignment.is_open and position in assignment.open_positions):
            if seat.viewing == replaces:
                Seat.objects.filter(pk=seat.pk).update(viewing=viewing)
            return
    is_change = seat is not None and seat.choices is not None
    if seat and is_change:
        if replaces is not ANY_VIEWING and seat.viewing not in (replaces, viewing):
            raise SurveyError("You have since answered this item elsewhere, and that answer stays.")
        if submission and seat.answers.filter(submission=submission, revision__gte=revision).exists():
            return
    if seat is None or not assignment.is_open:
        raise SurveyError("This survey is no longer open to you.")
    if position not in assignment.open_positions:
        raise SurveyError("This item is not in the part that is open to you.")
    now = timezone.now()
    Answer.objects.create(
        seat=seat,
        choices=choices,
        note=note,
        seconds=seconds,
        submission=submission,
        revision=revision,
        given_at=now,
    )
    Seat.objects.filter(pk=seat.pk).update(choices=choices, note=note, viewing=viewing)
    assignment.answered += not is_change
    locked.update(answered=assignment.answered, last_position=position, last_answer_at=now)


def next_unanswered(assignment: Assignment, after: int) -> Seat | None:
    """In the open part. Skipped items come round again after its last one."""
    for start in (after, 0):
        later = Seat.objects.select_related("item").filter(
            assignment_id=assignment.pk, choices__isnull=True, position__gt=start
        )
        seat = later.order_by("position").first()
        if seat and seat.position <= assignment.part_end:
            return seat
    return None
