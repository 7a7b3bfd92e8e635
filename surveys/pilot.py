"""What the panel said in the pilot, for the admin to go through with them."""

from collections import defaultdict
from collections.abc import Callable
from uuid import UUID

from django.db.models import F
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from surveys.models import Image, Item, Seat, Survey
from surveys.presentation import answer_words, evidence_context
from surveys.records import PilotAnswer, PilotItem


def pilot_items(survey_id: UUID) -> list[PilotItem]:
    """Always in the same order. A pilot that has ended also shows what was saved and not handed in."""
    survey = Survey.objects.get(pk=survey_id)
    seats = Seat.objects.filter(assignment__survey=survey, assignment__is_pilot=True, choices__isnull=False)
    if survey.in_pilot:
        seats = seats.filter(position__lte=F("assignment__handed_in"))
    answers = defaultdict(list)
    for seat in seats.select_related("assignment__expert").order_by("assignment__created_at"):
        assert seat.choices is not None
        words = answer_words(survey, seat.choices)
        answers[seat.item_id].append(PilotAnswer(str(seat.assignment.expert), words, seat.note))
    return [
        PilotItem(key, answers[item], len({tuple(answer.choices) for answer in answers[item]}) > 1)
        for item, key in survey.items.filter(is_pilot=True).order_by("pk").values_list("pk", "key")
    ]


def pilot_evidence(survey_id: UUID, key: UUID, image_address: Callable[[int], str]) -> SafeString:
    """An item as the experts saw it. The page needs surveys/survey.css."""
    item = Item.objects.select_related("survey").get(survey=survey_id, key=key, is_pilot=True)
    return render_to_string("surveys/_evidence.html", evidence_context(item.survey, item, image_address))


def pilot_image(survey_id: UUID, key: UUID, number: int) -> bytes | None:
    images = Image.objects.filter(item__survey=survey_id, item__key=key, item__is_pilot=True)
    return next((bytes(image.webp) for image in images.filter(number=number)), None)
