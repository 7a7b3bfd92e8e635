"""Which earlier decisions hold for a table. To an audit, those that do are an earlier round's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.roles.order import with_classes
from pipelines.tables.spellings import fold_truth, tidy
from pipelines.tables.table import Table
from pipelines.versions.matching import same_column
from pipelines.versions.record import CARRIED, GONE, CarriedCounts, Decided, Fate
from pipelines.versions.seen import ImageDigest, missing_columns, what_differs


@dataclass(frozen=True, eq=False)
class Carrying:
    labels: tuple[LabelColumn, ...]  # with the carried decisions, and any further classes that they need
    settled: np.ndarray  # the rows with a carried decision on every label that they have
    discussed: np.ndarray  # those of an earlier pilot
    fates: list[tuple[Decided, Fate]]  # one for each label that was decided, under its column's name here
    counts: CarriedCounts

    @property
    def has_any(self) -> bool:
        return bool(self.fates or self.discussed.any())

    @property
    def carried(self) -> list[Decided]:
        return [one for one, fate in self.fates if fate in CARRIED]


def carry(
    table: Table,
    labels: Sequence[LabelColumn],
    decisions: Sequence[Decided],
    images: ImageDigest | None = None,
) -> Carrying:
    """`decisions` come oldest first. Of those on one label, the latest on the row as it is now counts."""
    latest, discussed = _latest(table, decisions, images), np.zeros(len(table), bool)
    corrected = {label.name: _Labels(table, label) for label in labels}
    fates = []
    for one, differs in latest:
        if one.outcome == "pilot":
            discussed[[one.row] if differs is None else []] = True
        else:
            label = corrected.get(one.column)
            fates.append((one, differs or (label.take(one) if label else Fate.NOT_AUDITED)))
    decided = np.array([each.decided for each in corrected.values()])
    labelled = np.array([label.codes != NO_LABEL for label in labels])
    settled = decided.any(axis=0) & (decided == labelled).all(axis=0)
    discussed &= ~settled & labelled.any(axis=0)
    counts = _count(table, fates, int(settled.sum()), int(discussed.sum()))
    return Carrying(tuple(each.label for each in corrected.values()), settled, discussed, fates, counts)


def _latest(
    table: Table, decisions: Sequence[Decided], images: ImageDigest | None
) -> list[tuple[Decided, Fate | None]]:
    """One decision for each label of each row, with what keeps it from the row."""
    names = {name: same_column(name, table) or name for name in {one.column for one in decisions}}
    claims = {place: (one.row, one.seen) for place, one in enumerate(decisions) if one.seen and one.row >= 0}
    differing = dict(zip(claims, what_differs(table, list(claims.values()), images), strict=True))
    latest: dict[tuple[int | str, str], tuple[Decided, Fate | None]] = {}
    for place, one in enumerate(decisions):
        differs = differing.get(place) if one.row >= 0 else Fate.GONE if one.row == GONE else Fate.UNMATCHED
        row = one.row if one.row >= 0 else one.id or f"{one.version}/{one.first_row}"
        key = row, "" if one.outcome == "pilot" else names[one.column]
        holding = latest[key][0] if key in latest and latest[key][1] is None else None
        if holding is None or (differs is None and not _retells(one, holding)):
            latest[key] = replace(one, column=names[one.column]), differs
    return list(latest.values())


def _retells(one: Decided, earlier: Decided) -> bool:
    """A trace of an audit that is at hand. The audit knows more, such as a consensus since the export."""
    return bool(earlier.run) and not one.run and fold_truth(one.given) == fold_truth(earlier.given)


class _Labels:
    """One label column, as it takes up decisions."""

    def __init__(self, table: Table, label: LabelColumn) -> None:
        self.table, self.label = table, replace(label, codes=label.codes.copy())
        self.decided = np.zeros(len(label.codes), bool)
        self._codes: dict[str, int | None] = {}

    def take(self, one: Decided) -> Fate:
        label, chosen = self.label, self._code(one.label)
        if one.run and one.is_new_class:  # then 1.10 was offered beside 1.1
            chosen = class_code(self.table, label, one.label, by_value=False)
        now = label.codes[one.row]
        if now == NO_LABEL and label.aside is not None and label.aside[one.row] != NO_LABEL:
            return Fate.NOT_AUDITED
        if now != chosen and (one.is_in_place or now != self._code(one.given)):
            return Fate.LABEL
        if chosen is None:
            if not one.is_new_class:
                return Fate.CLASS
            chosen = self._codes[one.label] = len(label.classes)
            words = self.table.about(label.name).choices.get(one.label, one.label)
            self.label = with_classes(label, (*label.classes, words))
        label.codes[one.row], self.decided[one.row] = chosen, True
        if now != chosen:
            return Fate.CORRECTED
        if self._code(one.given) != chosen:
            return Fate.IN_FILE
        return Fate.UNRESOLVED if one.outcome == "unresolved" else Fate.CONFIRMED

    def _code(self, spelling: str) -> int | None:
        if spelling not in self._codes:
            self._codes[spelling] = class_code(self.table, self.label, spelling)
        return self._codes[spelling]


def class_code(table: Table, label: LabelColumn, spelling: str, *, by_value: bool = True) -> int | None:
    """The class that a cell with this text would have."""
    about = table.about(label.name)
    for key in (tidy,) if table.options.exact_spelling else (tidy, fold_truth, *[_as_number] * by_value):
        for names in map(about.as_in_file, label.classes), label.classes:
            if key(spelling) in (keys := list(map(key, names))):
                return keys.index(key(spelling))
    return None


def _as_number(spelling: str) -> float | str:
    """A spreadsheet makes 1 of 01, and 0,5 of 0.50."""
    try:
        return float(spelling.replace(",", "."))
    except ValueError:
        return spelling


def _count(table: Table, fates: list[tuple[Decided, Fate]], settled: int, discussed: int) -> CarriedCounts:
    counts: dict[str, Counter[Fate]] = defaultdict(Counter)
    for one, fate in fates:
        counts[one.column][fate] += 1
    carried = [one for one, fate in fates if fate in CARRIED]
    lacking = {
        (one.seen.columns, one.seen.subject): one.seen
        for one, fate in fates
        if one.seen and fate == Fate.COLUMN
    }
    return CarriedCounts(
        fates={column: dict(each) for column, each in counts.items()},
        settled_rows=settled,
        pilot_rows=discussed,
        versions=sorted({one.version for one in carried if one.run}),
        from_trace=sum(not one.run for one in carried),
        unchecked=sum(one.seen is None for one in carried),
        missing_columns=sorted({name for seen in lacking.values() for name in missing_columns(table, seen)}),
    )
