"""Giving an expert seats, and moving them from one part to the next."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from surveys.allocation import order_with_repeats
from surveys.bulk import insert_rows
from surveys.models import Assignment, Seat, Survey

MOST_TIEBREAKS_A_PART = 30
State = Assignment.State


class Place(NamedTuple):
    item: int
    role: int
    part: int = 0


def assign(
    survey: Survey,
    expert_id: int,
    places: Iterable[Place],
    *,
    is_tiebreak: bool = False,
    is_pilot: bool = False,
    repeat_share: float = 0,
) -> None:
    """Seat an expert, in an order of their own within each part. Tiebreaks join those that they have."""
    roles: dict[int, dict[int, int]] = defaultdict(dict)
    for item, role, part in places:
        roles[part][item] = role
    parts = sorted(roles)
    orders = order_with_repeats((roles[part] for part in parts), repeat_share, Random())
    repeat = Seat.Role.REPEAT.value
    seats = [
        (item, repeat if is_repeat else int(roles[part][item]), part)
        for part, order in zip(parts, orders, strict=True)
        for item, is_repeat in order
    ]
    assignment, _ = Assignment.objects.select_for_update().get_or_create(
        survey=survey, expert_id=expert_id, is_tiebreak=is_tiebreak, is_pilot=is_pilot
    )
    owner = assignment.id.hex
    insert_rows(
        Seat,
        ["assignment_id", "position", "item_id", "role", "part"],
        ((owner, position, *seat) for position, seat in enumerate(seats, start=assignment.size + 1)),
    )
    assignment.size += len(seats)
    assignment.parts = 0 if is_tiebreak else len(parts)
    open_part(survey, assignment)


def assign_pilot(survey: Survey, expert_id: int) -> None:
    items = survey.items.filter(is_pilot=True).values_list("id", "barred")
    places = [Place(item, Seat.Role.PILOT) for item, barred in items if expert_id not in barred]
    assign(survey, expert_id, places, is_pilot=True)


def finish_part(survey: Survey, assignment: Assignment) -> None:
    assignment.handed_in = assignment.part_end
    assignment.parts_done += 1
    open_part(survey, assignment)


def open_part(survey: Survey, assignment: Assignment) -> None:
    """Save the state and the open part that follow from the seats. A part that is begun never grows."""
    if assignment.handed_in == assignment.size:
        assignment.state = State.WAITING if assignment.is_tiebreak else State.HANDED_IN
    else:
        assignment.state = State.OPEN if assignment.is_pilot == survey.in_pilot else State.WAITING
    if not assignment.part_answered:
        assignment.part_end = _part_end(assignment)
    assignment.save()


def _part_end(assignment: Assignment) -> int:
    if assignment.is_tiebreak:
        return min(assignment.size, assignment.handed_in + MOST_TIEBREAKS_A_PART)
    left = assignment.seats.filter(position__gt=assignment.handed_in).order_by("position")
    later = left.exclude(part=left.values("part")[:1]).values_list("position", flat=True).first()
    return later - 1 if later else assignment.size
