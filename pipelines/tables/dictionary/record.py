"""What is known of a table's columns besides their cells. Free of numeric imports, for pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DISPLAY_LENGTHS = {"name": 100, "unit": 30, "help": 500}


@dataclass(frozen=True)
class Display:
    """How people see a column."""

    name: str = ""
    unit: str = ""
    help: str = ""

    def __bool__(self) -> bool:
        return bool(self.name or self.unit or self.help)


def display_names(displays: Mapping[str, Display]) -> dict[str, str]:
    return {column: shown.name for column, shown in displays.items() if shown.name}


def other_names(displays: Mapping[str, Display]) -> dict[str, list[str]]:
    """The headings that somebody who has seen only the pages may give to a column."""
    return {
        column: [shown.name or column] + [f"{shown.name or column} ({shown.unit})"] * bool(shown.unit)
        for column, shown in displays.items()
    }


@dataclass(frozen=True)
class Box:
    """One of the boxes that can be ticked under a question. Each has a column."""

    question: str
    answer: str


@dataclass(frozen=True)
class Field:
    """What a data dictionary, or the file itself, says of one column."""

    display: Display = Display()
    kind: Literal["number", "category", "date", "text"] | None = None
    choices: dict[str, str] = field(default_factory=dict)  # in order: each as the file has it, and its words
    codes: dict[str, str] = field(default_factory=dict)  # by words, also where the file has no codes
    box: Box | None = None
    follows: list[str] = field(default_factory=list)  # columns that decide whether it is asked, or its value
    left_out: str = ""  # why it says nothing about the row's subject
    is_identifier: bool = False
    is_record: bool = False  # it names the subject

    def in_words(self, name: str) -> str:
        """A class that the user has named by its code, or by its words."""
        return (
            name
            if name in self.codes
            else {code: words for words, code in self.codes.items()}.get(name, name)
        )

    def code_of(self, words: str) -> str:
        return self.codes.get(words, words)

    def as_in_file(self, words: str) -> str:
        return next((cell for cell, each in self.choices.items() if each == words), words)


@dataclass(frozen=True)
class Dictionary:
    fields: dict[str, Field] = field(default_factory=dict)  # by column
    remarks: list[str] = field(default_factory=list)  # on how it fits the table

    @property
    def displays(self) -> dict[str, Display]:
        return {column: about.display for column, about in self.fields.items()}
