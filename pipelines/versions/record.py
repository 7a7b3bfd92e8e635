"""Decisions on their way from one table to another, and how two versions differ. Free of numeric imports."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

GONE, UNMATCHED = -1, -2  # in place of a row: no row has its id; the tables have no id in common


@dataclass(frozen=True)
class Seen:
    """Digests of what experts saw of a row."""

    columns: tuple[str, ...]
    cells: str
    images: str = ""  # empty if they saw none
    subject: str = ""  # the column that gathers the other visits, if those were shown
    visits: tuple[str, ...] = ()  # one for each of them


@dataclass(frozen=True)
class Decided:
    """A panel has finished with this label. Labels are spelt as in the file."""

    row: int  # from 0, in the table at hand
    column: str
    given: str
    label: str  # the given one, unless it was changed
    outcome: Literal["decided", "unresolved", "pilot"]
    seen: Seen | None  # None: an older traced file, which does not say
    trail: dict[str, str] = field(default_factory=dict)  # its cells in a traced table
    is_new_class: bool = False  # experts could choose it although the table lacked it
    is_in_place: bool = False  # from this table's own trace, so that the given label is an edit too
    version: int = 0  # of the dataset on which it was made, or whose file had it in a trace
    run: int = 0  # the number of its audit's first run; 0 for a trace
    first_row: int = 0  # in that version
    id: str = ""


class Fate(StrEnum):
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    IN_FILE = "in_file"
    UNRESOLVED = "unresolved"
    GONE = "gone"
    UNMATCHED = "unmatched"
    LABEL = "label_changed"
    CELLS = "cells_changed"
    COLUMN = "column_missing"
    IMAGES = "images_changed"
    VISITS = "visits_changed"
    CLASS = "class_missing"
    NOT_AUDITED = "not_audited"


CARRIED = {
    Fate.CONFIRMED: "The panel confirmed the label",
    Fate.CORRECTED: "The panel changed the label, and the file still has the old one",
    Fate.IN_FILE: "The panel changed the label, and the file has the corrected one",
    Fate.UNRESOLVED: "The panel left it unresolved, so the label stays",
}
NOT_CARRIED = {
    Fate.GONE: "The row is gone",
    Fate.UNMATCHED: "There is no row id to find the row by",
    Fate.LABEL: "The label has been edited",
    Fate.CELLS: "A cell that the experts saw has changed",
    Fate.COLUMN: "A column that the experts saw is missing",
    Fate.IMAGES: "The images that the experts saw have changed or are missing",
    Fate.VISITS: "Another visit that the experts saw has changed or is gone",
    Fate.CLASS: "The table no longer has the class that the panel chose",
    Fate.NOT_AUDITED: "The label is not audited now",
}


@dataclass(frozen=True)
class CarriedCounts:
    """What became of earlier decisions. One label of one row is one decision."""

    fates: dict[str, dict[Fate, int]]  # by label column
    settled_rows: int  # with a decision on every label: no survey asks about them
    pilot_rows: int
    versions: list[int]  # those on which the carried decisions were made
    from_trace: int
    unchecked: int  # from a traced file without fingerprints
    missing_columns: list[str]

    def count(self, *fates: Fate) -> int:
        return sum(counts.get(fate, 0) for counts in self.fates.values() for fate in fates)

    @property
    def carried(self) -> int:
        return self.count(*CARRIED)

    @property
    def not_carried(self) -> int:
        return self.count(*NOT_CARRIED)

    @property
    def carried_lines(self) -> list[tuple[str, int]]:
        return [(words, count) for fate, words in CARRIED.items() if (count := self.count(fate))]

    @property
    def reasons(self) -> list[tuple[str, int]]:
        missing = {Fate.COLUMN: f" ({', '.join(self.missing_columns[:10])})"}
        counts = ((fate, words, self.count(fate)) for fate, words in NOT_CARRIED.items())
        return [(words + missing.get(fate, ""), count) for fate, words, count in counts if count]


@dataclass(frozen=True)
class ChangedCell:
    id: str
    column: str
    before: str
    after: str


@dataclass(frozen=True)
class RowChanges:
    new: int
    changed: int
    gone: int
    same: int
    cells: list[tuple[str, int]]  # how many differ in each column that has any, most first
    new_ids: list[str]  # the first few, as are the rest
    gone_ids: list[str]
    examples: list[ChangedCell]


@dataclass(frozen=True)
class Differences:
    """From the version before."""

    new_columns: list[str]
    gone_columns: list[str]
    rows: RowChanges | None  # None without an id
