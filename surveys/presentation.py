"""Everything that an expert's page shows about one item."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from surveys.forms import MAX_NOTE_LENGTH, posted_value
from surveys.models import Assignment, Item, Seat, Survey
from surveys.numerals import finite, for_reading
from surveys.records import Column, NewItem
from surveys.signal_plots import plots_of, shared_plots, stored_signals
from surveys.strips import strip_for
from surveys.visits import stored_visits

MOST_BUTTONS = 12  # more choices are a list to search
CANNOT_ASSESS_KEY = "c"
# Where a column's name may break: in snake_case, dotted.names and camelCase.
NAME_JOINT = re.compile(r"(?<=[_./])(?=[^\W\d_])|(?<=[a-z]{3})(?=[A-Z][a-z])")
LONGEST_VALUE = 60  # characters; a longer text gets the whole width


def item_context(assignment: Assignment, seat: Seat) -> dict[str, Any]:
    """Holds neither the seat nor the item, so that no template can reach a role or another answer."""
    survey = assignment.survey

    def image_address(number: int) -> str:
        return reverse("surveys:image", args=[assignment.pk, seat.position, number])

    return evidence_context(survey, seat.item, image_address) | {
        "assignment": assignment,
        "survey": survey,
        "position": seat.position,
        "number": seat.position - assignment.handed_in,
        "previous": seat.position - 1 if seat.position - 1 in assignment.open_positions else None,
        "questions": [_question(survey, index, seat.choices) for index in range(len(survey.questions))],
        "is_answered": seat.choices is not None,
        "note": seat.note,
        "replaces": seat.viewing or "",
        "max_note_length": MAX_NOTE_LENGTH,
    }


def evidence_context(survey: Survey, item: Item, image_address: Callable[[int], str]) -> dict[str, Any]:
    """For _evidence.html."""
    numbers = item.images.order_by("number").values_list("number", flat=True) if survey.has_images else []
    return _evidence(survey, item) | {"images": list(map(image_address, numbers))}


def preview_item(
    columns: Sequence[Column], item: NewItem, image_addresses: Sequence[str], sample_rate: float | None
) -> SafeString:
    """The evidence of one item as an expert would see it, for surveys/survey.css. Nothing is stored."""
    plots = shared_plots([item.signals] if item.signals else [])
    survey = Survey(columns=list(map(asdict, columns)), plots=plots, sample_rate=sample_rate)
    signals, visits = stored_signals(item.signals), stored_visits(columns, item.visits)
    context = _evidence(
        survey, Item(values=item.values, numbers=finite(item.numbers), signals=signals, visits=visits)
    )
    return render_to_string("surveys/_preview.html", context | {"image_addresses": image_addresses})


def _evidence(survey: Survey, item: Item) -> dict[str, Any]:
    values = [
        {
            **column,
            "name_pieces": NAME_JOINT.split(column["name"]),
            "text": for_reading(text, number, column["percentiles"]),
            "exact": text,
            "is_number": number is not None,
            "is_prose": _is_prose(text),
            "strip": strip_for(number, column["percentiles"]),
        }
        for column, text, number in zip_longest(survey.columns, item.values, item.numbers)
    ]
    return {
        "values": values,
        "has_strips": any(value["strip"] for value in values),
        "is_rounded": any(value["text"] != value["exact"] for value in values),
        "plots": plots_of(survey.plots, item.signals, survey.sample_rate),
        "visits": item.visits and _visits(values, item.visits),
    }


def _visits(columns: Sequence[dict[str, Any]], stored: dict[str, Any]) -> dict[str, Any]:
    """For _visits.html. Long texts are listed below the table, where they have the whole width."""
    short: list[dict[str, Any]] = []
    prose: list[dict[str, Any]] = []
    first = stored["first"]
    for column, texts in zip(columns, stored["lines"], strict=True):
        (prose if any(map(_is_prose, texts)) else short).append(
            column | {"cells": list(enumerate(texts, first))}
        )
    numbers = list(range(first, first + max(map(len, stored["lines"]), default=0)))
    return stored | {"short": short, "prose": prose, "numbers": numbers}


def _is_prose(text: str) -> bool:
    return len(text) > LONGEST_VALUE or "\n" in text


def answer_words(survey: Survey, choices: list[int | None]) -> list[str]:
    return [_words(question, choice) for question, choice in zip(survey.questions, choices, strict=True)]


def listed_choices(survey: Survey, question: int) -> dict[int, str]:
    """As experts see them: any grades first, from the lowest."""
    choices = survey.questions[question]["choices"]
    first = [*survey.orders[question], *survey.questions[question].get("listing", ())]
    return {choice: choices[choice] for choice in [*first, *range(len(choices))]}


def is_searched(choices: Sequence[str]) -> bool:
    return len(choices) > MOST_BUTTONS


def choice_keys(choices: Sequence[str]) -> list[str]:
    """A key for each choice, or "". Pressing 1 must never answer "0", "Grade 2" or any other number."""
    if is_searched(choices):
        return [""] * len(choices)
    digits = ["".join(re.findall("[0-9]", choice)) for choice in choices]
    numbered = list(filter(None, digits))
    are_keys = all(len(digit) == 1 for digit in numbered) and len(set(numbered)) == len(numbered)
    others = iter("qwertyuiop" if numbered else "123456789")
    return [digit if digit and are_keys else next(others, "") for digit in digits]


def _words(question: dict[str, Any], choice: int | None) -> str:
    return "Cannot assess" if choice is None else question["choices"][choice]


def _question(survey: Survey, index: int, chosen: list[int | None] | None) -> dict[str, Any]:
    question, listed = survey.questions[index], listed_choices(survey, index)
    keys = zip(listed, choice_keys(list(listed.values())), strict=True)
    options = [
        {
            "value": posted_value(choice),
            "text": _words(question, choice),
            "key": key,
            "is_chosen": chosen is not None and chosen[index] == choice,
        }
        for choice, key in [*keys, (None, CANNOT_ASSESS_KEY)]
    ]
    return {
        "name": f"q{index}",
        "text": question["text"],
        "options": options,
        "is_searched": is_searched(question["choices"]),
    }
