"""The leak screen for what a subject's other visits add to an item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pipelines.roles.leak_record import VISITS, Leak
from pipelines.roles.leak_rules import ranges
from pipelines.roles.leaks import CODE, MOST_TEXTS, column_leaks, examples, labelled_sample, presence, telling
from pipelines.roles.record import Roles
from pipelines.roles.visit_order import VisitOrder
from pipelines.tables.table import Table


def screen_visits(table: Table, order: VisitOrder, names: Sequence[str], roles: Roles) -> list[Leak]:
    """The columns whose cell at one visit tells the label of another, as `previous stage` does."""
    leaks: dict[str, Leak] = {}
    for label in roles.labels:
        for where, rated, steps in _pairings(order):
            rows, given = labelled_sample(table, label, order.subjects, MOST_TEXTS, rated)
            others = order.rows[order.places[rows] + steps[rows]]
            left = [name for name in names if name not in leaks]
            for name, leak in column_leaks(table, left, others, label, given, roles).items():
                leaks[name] = replace(leak, reason=f"{where}, {leak.reason}", in_visits=True)
    return [leaks[name] for name in names if name in leaks]


def screen_course(table: Table, order: VisitOrder, roles: Roles) -> Leak | None:
    """The list of visits may tell by itself: nobody is seen again after a death."""
    for label in roles.labels:
        rows, given = labelled_sample(table, label, order.subjects, MOST_TEXTS)
        earlier, later, totals = order.earlier[rows], order.later[rows], order.totals[rows]
        for reason, shown_by in (
            *presence("whether it is the last visit", later == 0, given),
            *presence("whether it is the first visit", earlier == 0, given),
            *telling("the number of the visit", ranges(earlier.astype(float), given), given, CODE),
            *telling("the number of visits", ranges(totals.astype(float), given), given, CODE),
        ):
            seen = [f"visit {before + 1} of {total}" for before, total in zip(earlier, totals, strict=True)]
            return Leak(VISITS, label, reason, examples(seen.__getitem__, shown_by, given, rows))
    return None


def _pairings(order: VisitOrder) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Where an expert could look, the rows for which they could, and how many visits away that is."""
    earlier, later, one = order.earlier, order.later, np.ones(len(order.rows), int)
    yield "at the next visit", later > 0, one
    yield "at the visit before", earlier > 0, -one
    yield "at the next visit but one", later > 1, 2 * one
    # A form that is filled in once may hold the final diagnosis, and a closing letter the first one.
    yield "at the first visit, for the last", (later == 0) & (earlier > 1), -earlier
    yield "at the last visit, for the first", (earlier == 0) & (later > 2), later
