"""What the leak screen reports. Free of numeric imports, since pages store and show it."""

from dataclasses import dataclass, field

VISITS = ""  # in place of a column's name: the list of a subject's visits


@dataclass(frozen=True)
class Example:
    seen: str
    given_label: str
    row: int | None = field(default=None, compare=False)  # from 1: where it is seen


@dataclass(frozen=True)
class Leak:
    """Something from which an expert could tell a given label. It may also be the very thing to judge by."""

    column: str | None  # None for the images, or VISITS
    label: str
    reason: str  # quotes no cell, so that a report can print it
    examples: list[Example]
    in_visits: bool = False  # the column tells it from another visit of the subject
    question: str = ""  # of a checkbox, if the finding holds for all its columns

    @property
    def title(self) -> str:
        return title_of(self.question or self.column)


def title_of(column: str | None) -> str:
    return {None: "the images", VISITS: "the other visits"}.get(column, f"“{column}”")
