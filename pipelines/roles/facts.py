"""What was understood of a table: enough for a page to show it and to check roles against it."""

from dataclasses import dataclass, field, replace

from pipelines.tables.dictionary.record import Display

SPLIT_PARTS = ("train", "validation", "test")


@dataclass
class ColumnFacts:
    name: str
    kind: str
    unit: str
    remarks: list[str]
    problems: dict[str, str]  # by role, why the column cannot take it
    missing: int = 0
    range: list[str] = field(default_factory=list)  # of numbers
    variety: int | None = None  # of categories
    classes: list[tuple[str, int]] = field(default_factory=list)  # with their rows, if it could be a label
    label_remarks: list[str] = field(default_factory=list)
    display: Display = field(default_factory=Display)  # from the data dictionary
    unused: list[str] = field(default_factory=list)  # its choices that no row has
    is_identifier: bool = False
    positive: str = ""  # the likelier of two classes
    scale: list[str] = field(default_factory=list)  # the order of its classes, if that can be told
    is_graded: bool = False  # whether it is proposed as ordered

    @property
    def proposed_display(self) -> Display:
        return replace(self.display, unit=self.display.unit or self.unit)

    @property
    def class_names(self) -> list[str]:
        return [name for name, _ in self.classes]

    @property
    def offered(self) -> list[str]:
        """What experts can choose from, before any extra class."""
        return [*self.class_names, *self.unused]


@dataclass(frozen=True)
class Skipped:
    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class HeadLine:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Preview:
    rows: int
    format: str
    encoding: str | None
    separator: str
    decimal: str | None
    sheet: str | None
    sheets: list[str]
    header: int | None
    remarks: list[str]
    skipped: list[Skipped]
    head: list[HeadLine]
    columns: list[ColumnFacts]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def classes(self) -> dict[str, list[str]]:
        return {column.name: column.class_names for column in self.columns}

    def split_columns(self, chosen: str | None) -> list[str]:
        """The column `chosen` as the split, and any others that say train or test."""
        words = {name: set(map(str.lower, classes)) for name, classes in self.classes.items()}
        others = [name for name, found in words.items() if {"train", "test"} <= found <= set(SPLIT_PARTS)]
        return list(dict.fromkeys([chosen, *others] if chosen else others))
