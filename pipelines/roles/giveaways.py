"""Columns from which the label can be read. One that was recorded afterwards hides every wrong label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pipelines.roles.leak_rules import Given, crosstab, lookups, ranges
from pipelines.roles.units import units_of
from pipelines.tables.columns import FEW_CODES
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

FEWEST_MISSES = 12  # of guessing the commonest class; with fewer, a column could avoid them all by chance
# The share of those misses that a column may keep. The more codes or classes, the less it is a symptom.
HARDLY_ANY, SOME = 0.02, 0.15
MANY_CATEGORIES = 15
BORNE_OUT = 0.75  # the strength of a second measurement that shows the classes to lie far apart
SAME_THING = 0.95  # a correlation within the classes, as of one dose in two units

Verdict = bool | Literal["perhaps"]


class Giveaways(NamedTuple):
    sure: list[str]
    doubtful: list[str]


def find_giveaways(table: Table, names: Sequence[str], label: str, group: str | None) -> Giveaways:
    classes, found = read_classes(table, label), Giveaways([], [])
    rows = np.flatnonzero(classes.codes >= 0)
    given = Given(classes.names, classes.codes[rows], rows)
    if _by_guessing(given) < FEWEST_MISSES:
        return found
    numbers = {n: table.column(n).numbers[rows] for n in names if table.column(n).kind == "number"}
    for name in names:
        if name in numbers:
            verdict = _by_number(numbers[name], [numbers[n] for n in numbers if n != name], given)
        else:
            verdict = _by_code(table.distinct(name).indices[rows], given)
        if verdict:
            (found.doubtful if verdict == "perhaps" else found.sure).append(name)
    coded = [n for n in numbers if n not in (*found.sure, *found.doubtful) and _by_code(numbers[n], given)]
    if coded:
        cases = replace(given, subjects=units_of(table, group, names, near_copies=True)[rows])
        found.doubtful.extend(name for name in coded if _is_unordered(numbers[name], cases))
    for dummies in _dummy_sets(numbers):
        if _by_code(np.argmax([numbers[name] for name in dummies], axis=0), given):
            found.doubtful.extend(name for name in dummies if name not in (*found.sure, *found.doubtful))
    return found


def _by_guessing(given: Given) -> int:
    return int(len(given.codes) - given.sizes.max(initial=0))


def _keys(cells: np.ndarray) -> np.ndarray:
    return pd.factorize(cells, use_na_sentinel=False)[0]


def _by_code(cells: np.ndarray, given: Given) -> Verdict:
    counts, classes = crosstab(_keys(cells), given), np.count_nonzero(given.sizes)
    if len(counts) > len(cells) / 3:
        return False
    misses = len(cells) - counts.max(axis=1).sum()
    finer = len(counts) >= MANY_CATEGORIES or (classes > 2 and len(counts) >= 2 * classes)
    return not misses or (misses <= (SOME if finer else HARDLY_ANY) * _by_guessing(given) and "perhaps")


def _by_number(numbers: np.ndarray, others: Sequence[np.ndarray], given: Given) -> Verdict:
    places, values = pd.factorize(np.nan_to_num(numbers, nan=np.inf), sort=True)
    counts, classes = crosstab(places, given), np.count_nonzero(given.sizes)
    if len(values) <= classes:
        return _by_code(places, given)
    misses = len(numbers) - counts.max(axis=1).sum()
    turns = np.count_nonzero(np.diff(counts.argmax(axis=1))) - (classes - 1)
    if misses + turns / 2 > HARDLY_ANY * _by_guessing(given):
        return False
    # Such as a dose that is 0, or a size that is empty, for exactly the benign rows.
    if not misses and (np.count_nonzero(counts, axis=0) > 1).sum() <= 1:
        return True
    could_be_id = len(values) > 0.75 * len(numbers) and not (numbers % 1 > 0).any()
    if could_be_id or len(values) <= FEW_CODES or (counts.max(axis=0) > 0.75 * given.sizes).any():
        return "perhaps"
    if not _has_gap(numbers, given):  # the classes were cut from it, as from a score
        return False
    return not any(_bears_out(other, numbers, given) for other in others) and "perhaps"


def _is_unordered(numbers: np.ndarray, given: Given) -> bool:
    """Whether the values tell some class far better than their order does, as those of codes do."""
    by_order = _range_strengths(numbers, given)
    return any(
        rule.strength > best + 0.2
        for rule, best in zip(lookups(_keys(numbers), given), by_order, strict=True)
    )


def _range_strengths(numbers: np.ndarray, given: Given) -> np.ndarray:
    strengths = np.zeros(len(given.classes))
    for rule in ranges(numbers, given):
        code = given.codes[rule.members.argmax()]
        strengths[code] = max(strengths[code], rule.strength)
    return strengths


def _has_gap(numbers: np.ndarray, given: Given) -> bool:
    """Whether the values thin out wherever one class ends and the next begins."""
    medians = pd.Series(numbers).groupby(given.codes).median().sort_values()
    ordered, sizes = np.sort(numbers), given.sizes[medians.index]
    for place, border in enumerate(np.cumsum(sizes)[:-1]):
        step = sizes[place : place + 2].min() // 4
        below, across, above = np.diff(ordered[border + np.array([-3 * step - 1, -step - 1, step, 3 * step])])
        if across <= 2 * max(below, above):
            return False
    return True


def _bears_out(other: np.ndarray, numbers: np.ndarray, given: Given) -> bool:
    if _range_strengths(other, given).min() < BORNE_OUT:
        return False
    pair = pd.DataFrame({"one": numbers, "other": other}).groupby(given.codes).rank(pct=True)
    return bool(abs(pair.corr().iat[0, 1]) < SAME_THING)


def _dummy_sets(numbers: dict[str, np.ndarray]) -> Iterator[list[str]]:
    """Three or more neighbouring columns of 1 and 0, or 1 and -1, that spell out one category."""
    ticks = {n: one == 1 for n, one in numbers.items() if ((one == 0) | (np.abs(one) == 1)).all()}
    names = list(ticks)
    for start, first in enumerate(names):
        ticked = ticks[first]
        for end in range(start + 1, len(names)):
            if (ticked & ticks[names[end]]).any():
                break
            ticked = ticked | ticks[names[end]]
            if ticked.all() and end > start + 1:
                yield names[start : end + 1]
