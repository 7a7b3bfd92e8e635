"""Each subject's rows, in the order of their visits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.roles.data import read_groups
from pipelines.roles.occasions import REPETITION, occasion_rank
from pipelines.roles.record import Roles
from pipelines.roles.words import plain
from pipelines.tables.table import Table
from pipelines.tables.times import read_days

MOST_SHOWN = 24
DAYS = {
    r"d|days?|tage?|jours?|dias?": 1,
    r"w|wk|weeks?|wochen?|semaines?|semanas?": 7,
    r"m|mo|months?|monate?|mois|mes(es)?": 30.4,
    r"y|years?|jahre?|ans?|anos?": 365,
}
BEFORE = {"screening": -2, "baseline": -1, "pre": -1}
AFTER = {"post": 1e9, "follow up": 2e9, "followup": 2e9, "final": 3e9}


@dataclass(frozen=True, eq=False)
class VisitOrder:
    rows: np.ndarray  # all of the table's: subject after subject, and each one's from first to last
    subjects: np.ndarray  # of each table row
    by: list[str]  # the columns that gave the order; the table's own settles the rest

    @cached_property
    def places(self) -> np.ndarray:
        """Of each table row in `rows`."""
        return np.argsort(self.rows)

    @cached_property
    def totals(self) -> np.ndarray:
        """For each table row, the visits of its subject."""
        return np.bincount(self.subjects)[self.subjects]

    @cached_property
    def earlier(self) -> np.ndarray:
        """For each table row, the visits before it."""
        return self.places - np.searchsorted(self.subjects[self.rows], self.subjects)

    @property
    def later(self) -> np.ndarray:
        return self.totals - self.earlier - 1

    def around(self, row: int) -> np.ndarray:
        """The visits nearest to this one, with itself."""
        earlier, total = int(self.earlier[row]), int(self.totals[row])
        skipped = max(0, min(earlier - MOST_SHOWN // 2, total - MOST_SHOWN))
        start = self.places[row] - earlier + skipped
        return self.rows[start : start + min(total, MOST_SHOWN)]


def order_visits(table: Table, roles: Roles) -> VisitOrder:
    assert roles.group
    subjects, keys = read_groups(table, roles.group), {}
    tied = subjects  # a number shared by the rows whose order is still open
    for name, times in _times(table, roles):
        # A column orders visits only if it has a time for every one of them.
        times = np.where(np.isin(tied, tied[np.isnan(times)]), 0, times)
        finer = pd.DataFrame({"tied": tied, "time": times}).groupby(["tied", "time"]).ngroup().to_numpy()
        if finer.max() >= len(np.unique(tied)):
            keys[name], tied = times, finer
        if tied.max() == len(table) - 1:
            break
    return VisitOrder(np.argsort(tied, kind="stable"), subjects, list(keys))


def _times(table: Table, roles: Roles) -> Iterator[tuple[str, np.ndarray]]:
    """The surest first: the number of the visit, then a date, then the number of a repeated form."""
    ranks = {}
    for name in (name for name in table.names if not table.about(name).is_identifier):
        if name not in (roles.group, *roles.labels, *roles.opinions, *roles.probabilities):
            with suppress(InputError):  # a question about its decimal mark
                rank = occasion_rank(table, name, roles.group, any_time=True)
                if rank is not None and table.column(name).kind != "empty":
                    ranks[name] = 3 if REPETITION.fullmatch(plain(name)) else rank
    is_open = False  # whether visits have names that tell no order
    for name in sorted(ranks, key=lambda name: (ranks[name], -len(table.distinct(name).cells))):
        column, distinct = table.column(name), table.distinct(name)
        if ranks[name] == 3 and is_open:
            return  # each visit's forms count from 1 again
        if column.kind == "number":
            yield name, column.numbers
        elif column.kind == "date":
            with suppress(InputError):
                yield name, read_days(table, name)
        else:
            times = _named_times(distinct.cells.to_pylist())
            is_open |= bool(np.isnan(times).any())
            yield name, times[distinct.indices]


def _named_times(names: list[str]) -> np.ndarray:
    """Of names such as `baseline`, `visit 10` or `3 months`. NaN where they do not tell."""
    times, shapes = np.full(len(names), np.nan), set()
    for place, name in enumerate(names):
        name = re.sub(r"(?i)[\s_(]*arm[\s_]*\d+.*", "", name)  # as REDCap appends it
        numbers = re.findall(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?", name)
        words = plain(re.sub(r"\d+", " ", name))
        if not numbers:
            times[place] = next(
                (t for word, t in (BEFORE | AFTER).items() if f" {word} " in f" {words} "), np.nan
            )
        elif len(numbers) == 1 and not BEFORE.keys() & {*words.split()}:
            days = next((n for unit, n in DAYS.items() if re.search(rf"\b({unit})\b", words)), None)
            times[place] = float(numbers[0]) * (days or 1)
            shapes.add("time" if days else words)
    return times if len(shapes) < 2 else np.full(len(names), np.nan)
