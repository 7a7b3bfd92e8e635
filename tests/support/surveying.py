"""Surveys made through the survey API alone, with no run behind them."""

from uuid import UUID, uuid4

from django.urls import reverse

from surveys import api
from surveys.models import Assignment

KYPHOSIS = api.Question("Hyperkyphosis?", ["no", "yes"])
LORDOSIS = api.Question("Lordosis?", ["flat", "normal", "hollow"])
AGE = api.Column("Age", "years", "At the examination", percentiles=range(101))


def new_items(count, **fields):
    return [api.NewItem(uuid4(), [str(20 + n)], [20 + n], **fields) for n in range(count)]


def in_parts(count, size):
    return [item for part in range(count) for item in new_items(size, part=part)]


def open_survey(experts, items, /, **options) -> UUID:
    """The last of `experts` breaks ties."""
    *panel, tiebreaker = [expert.pk for expert in experts]
    defaults = {
        "title": "Posture",
        "questions": [KYPHOSIS],
        "columns": [AGE],
        "experts": panel,
        "tiebreaker": tiebreaker,
        "repeat_share": 0,
    }
    return api.create_survey(items=items, **defaults | options)


def assignment_of(survey_id, expert) -> Assignment:
    return Assignment.objects.filter(survey=survey_id, expert=expert).latest("is_tiebreak", "-is_pilot")


def address(name, survey_id, expert, *arguments) -> str:
    return reverse(f"surveys:{name}", args=[assignment_of(survey_id, expert).pk, *arguments])


def answer_all(survey_id, expert, *choices, **options) -> int:
    return api.simulate_answers(survey_id, expert.pk, lambda item: choices, **options)


def outcomes(survey_id):
    return [(decision.choice, decision.outcome) for decision in api.decisions(survey_id)]
