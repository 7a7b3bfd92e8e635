"""What the leak screen reports. Free of numeric imports, since pages store and show it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    seen: str
    given_label: str


@dataclass(frozen=True)
class Leak:
    """Something from which an expert could tell a given label. It may also be the very thing to judge by."""

    column: str | None  # None for the images
    label: str
    reason: str  # quotes no cell, so that a report can print it
    examples: list[Example]

    @property
    def title(self) -> str:
        return "the images" if self.column is None else f"“{self.column}”"
