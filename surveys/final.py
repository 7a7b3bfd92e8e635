"""What can be told of a survey while it is still open: only what no expert can change any more.

Lists name an item by its UUID's `hex`: making tens of thousands of UUIDs takes longer than a page may.
"""

from uuid import UUID

from django.db.models import Case, Exists, OuterRef, TextField, Value, When
from django.db.models.functions import Cast, Replace

from surveys.ballots import STILL_OPEN
from surveys.models import Decision, Item, Seat, Survey
from surveys.records import DecisionRecord
from surveys.reporting import decisions_on, expert_names

ITEM_HEX = Replace(Cast("item__key", TextField()), Value("-"), output_field=TextField())


def decisions_stamp(survey_id: UUID) -> tuple[int, int]:
    """It changes whenever `final_decisions` do."""
    consensus_count = Survey.objects.values_list("consensus_count", flat=True).get(pk=survey_id)
    return Decision.objects.filter(item__survey=survey_id).count(), consensus_count


def final_decisions(survey_id: UUID) -> list[tuple[str, int, int | None, str | None]]:
    """The item, question, choice and outcome of each, without the votes. A withdrawn item has no outcome."""
    outcome = Case(When(Exists(Seat.objects.filter(item=OuterRef("item"))), then="outcome"))
    made = Decision.objects.filter(item__survey=survey_id)
    return list(made.values_list(ITEM_HEX, "question", "choice", outcome))


def final_decisions_on(survey_id: UUID, key: UUID) -> list[DecisionRecord]:
    """One for each question, with the votes. None until those are final."""
    decided = Exists(Decision.objects.filter(item=OuterRef("pk")))
    items = Item.objects.filter(decided, survey=survey_id, key=key)
    return decisions_on(Survey.objects.only("questions").get(pk=survey_id), items)


def final_notes(survey_id: UUID) -> list[tuple[str, str, str]]:
    """The item, expert and note. A hidden repeat can still be open after its item is decided."""
    decided = Exists(Decision.objects.filter(item=OuterRef("item")))
    seats = Seat.objects.filter(decided, assignment__survey=survey_id).exclude(note="").exclude(STILL_OPEN)
    names, notes = expert_names(survey_id), seats.order_by("role")
    lines = notes.values_list(ITEM_HEX, "assignment__expert", "note")
    return list(dict.fromkeys((item, names[expert], note) for item, expert, note in lines))
