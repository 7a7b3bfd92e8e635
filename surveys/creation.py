"""Opening a survey: its items, its panel and everyone's seats."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from random import Random
from typing import Any
from uuid import UUID

from django.contrib.auth import get_user_model
from django.db import transaction

from surveys.allocation import share_items
from surveys.bulk import insert_rows
from surveys.instructions import store_instructions
from surveys.models import Image, Item, Survey
from surveys.numerals import finite
from surveys.records import Column, NewItem, Question, SurveyError
from surveys.seating import Place, assign, assign_pilot
from surveys.signal_plots import shared_plots, stored_signals
from surveys.visits import stored_visits


def check_experts(user_ids: Collection[int]) -> None:
    users = get_user_model().objects.filter(pk__in=user_ids)
    if len(users) != len(user_ids):
        raise SurveyError("Everyone on a panel needs an account of their own.")
    for user in users:
        if not user.is_active:
            raise SurveyError(f"{user} has been deactivated. Replace them, or reactivate their account.")
        if user.is_admin:
            raise SurveyError(f"{user} is an admin and can see the given labels, so cannot sit on a panel.")


def check_panel(experts: Sequence[int], tiebreaker: int | None) -> None:
    """Raise SurveyError unless these users can form a panel. Three or more experts need no tiebreaker."""
    members = [*experts] if tiebreaker is None else [*experts, tiebreaker]
    if len(experts) < 2 or len(set(members)) < max(3, len(members)):
        raise SurveyError("Choose two experts and a different tiebreaker, or three or more experts.")
    check_experts(members)


@transaction.atomic
def create_survey(
    *,
    title: str,
    questions: Sequence[Question],
    items: Sequence[NewItem],
    experts: Sequence[int],
    tiebreaker: int | None = None,
    instructions: str = "",
    columns: Sequence[Column] = (),
    images: Iterable[tuple[UUID, bytes]] = (),
    examples: Mapping[str, bytes] | None = None,
    pilot: Sequence[NewItem] = (),
    sample_rate: float | None = None,
    repeat_share: float = 0.1,
) -> UUID:
    """Open a survey in which every item asks every question. With a `pilot`, that comes first.

    `images` pairs item ids with WebP files. `instructions` is Markdown, and may show `examples` by name.
    """
    check_panel(experts, tiebreaker)
    if not items or not questions:
        raise SurveyError("A survey needs at least one item and one question.")
    survey = Survey.objects.create(
        title=title,
        questions=[asdict(question) for question in questions],
        columns=[{**asdict(column), "percentiles": finite(column.percentiles)} for column in columns],
        plots=shared_plots([item.signals for item in items if item.signals]),
        sample_rate=sample_rate,
        size=len(items),
        in_pilot=bool(pilot),
        tiebreaker_id=tiebreaker,
        recorder_id=experts[0] if tiebreaker is None else tiebreaker,
    )
    store_instructions(survey, instructions, examples or {})
    item_ids = _store_items(survey, columns, [*items, *pilot])
    survey.items.filter(key__in=[item.id for item in pilot]).update(is_pilot=True)
    _store_images(survey, item_ids, images)

    parts: dict[int, dict[int, Collection[int]]] = defaultdict(dict)
    for item in sorted(items, key=lambda item: item.part):
        parts[item.part][item_ids[item.id]] = item.barred
    pairs = share_items(parts.values(), experts, tiebreaker, Random())
    shares: dict[int, list[Place]] = defaultdict(list, {expert: [] for expert in experts})
    for part, part_items in parts.items():
        for item_id in part_items:
            for role, expert in enumerate(pairs[item_id]):
                shares[expert].append(Place(item_id, role, part))
    for expert, places in shares.items():
        assign(survey, expert, places, repeat_share=repeat_share)
    if tiebreaker is not None:
        assign(survey, tiebreaker, [], is_tiebreak=True)
    if pilot:
        for expert in [*experts] if tiebreaker is None else [*experts, tiebreaker]:
            assign_pilot(survey, expert)
    return survey.id


def _store_items(survey: Survey, columns: Sequence[Column], items: Sequence[NewItem]) -> dict[UUID, int]:
    def row(item: NewItem) -> tuple[Any, ...]:
        values = [text.replace("\0", "") for text in item.values]  # PostgreSQL cannot store it
        content = (values, finite(item.numbers), stored_signals(item.signals), list(map(int, item.barred)))
        visits = stored_visits(columns, item.visits)
        return (survey.id.hex, item.id.hex, *map(json.dumps, content), visits and json.dumps(visits))

    # Sorted by their random ids, because the caller's order may put flags before controls.
    shuffled = sorted(items, key=lambda item: item.id.int)
    insert_rows(
        Item, ["survey_id", "key", "values", "numbers", "signals", "barred", "visits"], map(row, shuffled)
    )
    stored = survey.items.order_by("key").values_list("id", flat=True)
    return {item.id: item_id for item, item_id in zip(shuffled, stored, strict=True)}


def _store_images(survey: Survey, item_ids: Mapping[UUID, int], images: Iterable[tuple[UUID, bytes]]) -> None:
    counts: Counter[UUID] = Counter()
    for key, webp in images:  # one at a time: together they may not fit in memory
        counts[key] += 1
        Image.objects.create(item_id=item_ids[key], number=counts[key], webp=webp)
    survey.has_images = bool(counts)
    survey.save(update_fields=["has_images"])
