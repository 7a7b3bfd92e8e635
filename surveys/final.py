"""What can be told of a survey while it is still open: only what no expert can change any more."""

from uuid import UUID

from django.db.models import Exists, F, OuterRef

from surveys.models import Assignment, Decision, Item, Seat, Survey
from surveys.records import DecisionRecord, Outcome
from surveys.reporting import decisions_on, expert_names


def decisions_stamp(survey_id: UUID) -> tuple[int, int]:
    """It changes whenever `final_decisions` do."""
    consensus_count = Survey.objects.values_list("consensus_count", flat=True).get(pk=survey_id)
    return Decision.objects.filter(item__survey=survey_id).count(), consensus_count


def final_decisions(survey_id: UUID) -> list[tuple[UUID, int, int | None, Outcome | None]]:
    """The item, question, choice and outcome of each, without the votes. A withdrawn item has no outcome."""
    made, was_sent = (
        Decision.objects.filter(item__survey=survey_id),
        Exists(Seat.objects.filter(item=OuterRef("item"))),
    )
    lines = made.values_list("item__key", "question", "choice", "outcome", was_sent)
    return [
        (item, asked, choice, Outcome(outcome) if sent else None)
        for item, asked, choice, outcome, sent in lines
    ]


def final_decisions_on(survey_id: UUID, key: UUID) -> list[DecisionRecord]:
    """One for each question, with the votes. None until those are final."""
    decided = Exists(Decision.objects.filter(item=OuterRef("pk")))
    items = Item.objects.filter(decided, survey=survey_id, key=key)
    return decisions_on(Survey.objects.only("questions").get(pk=survey_id), items)


def final_notes(survey_id: UUID) -> list[tuple[UUID, str, str]]:
    """The item, expert and note. A hidden repeat can still be open after its item is decided."""
    decided = Exists(Decision.objects.filter(item=OuterRef("item")))
    seats = Seat.objects.filter(decided, assignment__survey=survey_id).exclude(note="")
    seats = seats.exclude(
        assignment__state__in=Assignment.UNFINISHED, position__gt=F("assignment__handed_in")
    )
    names, notes = expert_names(survey_id), seats.order_by("role")
    lines = notes.values_list("item__key", "assignment__expert", "note")
    return list(dict.fromkeys((item, names[expert], note) for item, expert, note in lines))
