"""Answers of simulated experts, for the demo, tests and benchmarks."""

from collections.abc import Callable, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from surveys.forms import AnswerForm, posted_value
from surveys.lifecycle import advance, lock
from surveys.models import Answer, Assignment
from surveys.records import SurveyError
from surveys.seating import finish_part
from surveys.settlement import settle


@transaction.atomic
def simulate_answers(
    survey_id: UUID,
    expert_id: int,
    choose: Callable[[UUID], Sequence[int | None]],
    *,
    limit: int | None = None,
    hand_in: bool = True,
) -> int:
    """Answer the expert's waiting items with `choose(item id)`, one choice for each question.

    Hands in each part that is complete, or without `hand_in` all but the last that was reached.
    Returns the number of answers. No time per item is recorded.
    """
    survey = lock(survey_id)
    own = survey.assignments.select_for_update().filter(expert=expert_id, state=Assignment.State.OPEN)
    if (assignment := own.order_by("is_tiebreak").first()) is None:
        return 0
    unanswered = assignment.seats.filter(choices__isnull=True).order_by("position")
    answers = []
    for seat_id, position, key in unanswered.values_list("id", "position", "item__key")[:limit]:
        posted = {f"q{index}": posted_value(choice) for index, choice in enumerate(choose(key))}
        form = AnswerForm(posted, survey.questions)
        if not form.is_valid():
            raise SurveyError(form.first_error())
        answers.append(Answer(seat_id=seat_id, choices=form.choices()))
        assignment.last_position, assignment.last_answer_at = position, timezone.now()
    Answer.objects.bulk_create(answers, batch_size=5000)
    if answers:
        unanswered.filter(position__lte=assignment.last_position).update(
            choices=Subquery(Answer.objects.filter(seat=OuterRef("pk")).values("choices"))
        )
    answered, before = assignment.answered + len(answers), assignment.handed_in
    while assignment.is_open and assignment.part_end < answered + hand_in:
        assignment.answered = assignment.part_end
        finish_part(survey, assignment)
    assignment.answered = answered
    assignment.save()
    if assignment.handed_in > before:
        settle(survey, assignment.seats.filter(position__range=(before + 1, assignment.handed_in)))
        advance(survey)
    return len(answers)
