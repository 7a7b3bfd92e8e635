"""REDCap's data dictionary: one line for each field, as its download, its API or R spell the headings."""

import html
import re
from dataclasses import dataclass

import numpy as np

from pipelines.errors import InputError
from pipelines.tables.dictionary.record import Display, Field
from pipelines.tables.grid import Grid, as_text
from pipelines.tables.spellings import fold, shorten, tidy

HEADINGS = {  # by their letters alone
    "name": "(variable)?fieldname",
    "form": "formname",
    "type": "fieldtype",
    "label": "fieldlabel",
    "choices": "(select)?choices(or)?calculations.*",
    "note": "fieldnote",
    "validation": "textvalidationtype.*",
    "identifier": "identifier",
    "branching": "branchinglogic.*",
    "annotation": "fieldannotation",
}
NEEDED = {"type": "Field Type", "label": "Field Label", "choices": "Choices, Calculations, OR Slider Labels"}
FIXED_CHOICES = {"yesno": {"0": "No", "1": "Yes"}, "truefalse": {"0": "False", "1": "True"}}
LISTS = ("radio", "dropdown", "select", "checkbox")
TYPES = (*LISTS, *FIXED_CHOICES, "text", "notes", "textarea", "calc", "slider", "sql", "file", "descriptive")
ATTRIBUTES = r"""(\s+[\w-]+\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))*+\s*/?"""  # so "<normal or >30" is no tag
TAG = re.compile(rf"(?i)</?([a-z]+\d?){ATTRIBUTES}>|\{{[a-z]\w*(:icons)?\}}")
INLINE_TAGS = ("a", "b", "i", "u", "em", "strong", "span", "font", "sub")
# That a field is filled in says nothing of its value.
REFERENCE = re.compile(r"""\[(\w+)(?:\(([^)]+)\))?(?::[\w:-]+)?\](?!\s*(?:=|<>|!=)\s*(?:''|""))""")
# Those that fill in or hide a field according to others. Before them, an annotation is the designer's prose.
ACTION_TAGS = re.compile(r"(?is)@(?:CALC|IF|DEFAULT|SETVALUE|PREFILL).*")
UNIT = re.compile(r"(?:in |units?: ?)?[(\[]?([^\s()\[\]]{1,15}|.{1,12}/[^()\[\]]{1,12}|mm Hg)[)\]]?")
REMINDERS = ("optional", "required", "calculated", "automatic")
HEADER_ROWS = 20


@dataclass(frozen=True)
class Entry:
    line: int
    name: str
    type: str
    label: str
    choices: str  # or a formula, or the words along a slider
    form: str = ""
    note: str = ""
    validation: str = ""
    identifier: str = ""
    branching: str = ""
    annotation: str = ""

    @property
    def title(self) -> str:
        return without_markup(self.label).rstrip(" :")

    @property
    def is_identifier(self) -> bool:
        return fold(self.identifier) not in ("", "n", "no", "0", "false")

    @property
    def references(self) -> list[tuple[str, str]]:
        """The fields that it depends on, each with the code of a checkbox if one is named."""
        formula, tags = self.choices * (self.type == "calc"), ACTION_TAGS.findall(self.annotation)
        return REFERENCE.findall(" ".join([self.branching, formula, *tags]).lower())

    def answers(self) -> dict[str, str]:
        if self.type not in LISTS:
            return FIXED_CHOICES.get(self.type, {})
        answers = {}
        for choice in filter(
            str.strip, re.split(r"\||\\n" if "|" in self.choices else r"\n|\\n", self.choices)
        ):
            code, comma, words = map(tidy, choice.partition(","))
            if not (code and comma):
                raise InputError(
                    f"On line {self.line} of the data dictionary, the choice {shorten(choice.strip())} of "
                    f"{shorten(self.name)} has no code. Write choices as “1, Yes | 0, No”."
                )
            answers[code] = without_markup(words) or code
        return answers

    def field(self) -> Field:
        """Without its choices, which depend on how the table spells them."""
        note, validation = without_markup(self.note), self.validation.lower()
        if self.type == "file":
            return Field(Display(self.title), "text", left_out="names an uploaded file")
        if self.type in (*LISTS, *FIXED_CHOICES, "sql"):
            return Field(Display(self.title, help=note), "category")
        if self.type == "slider":
            scale = " to ".join(filter(None, map(without_markup, self.choices.split("|"))))
            return Field(Display(self.title, help=". ".join(filter(None, [scale, note]))), "number")
        if validation.startswith(("date", "time")):  # whose notes give a format that the export does not use
            return Field(Display(self.title), "date")
        if self.type in ("notes", "textarea") or validation.startswith(("email", "phone", "zip", "postal")):
            return Field(Display(self.title, help=note), "text")
        is_number = self.type == "calc" or validation.startswith(("int", "number", "float"))
        unit = None if fold(note) in REMINDERS else UNIT.fullmatch(note)
        display = Display(self.title, unit[1]) if unit else Display(self.title, help=note)
        return Field(display, "number" if is_number else None)


def without_markup(text: str) -> str:
    def gap(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        return "^" * (tag[0][1] != "/") if name == "sup" else "" if name in INLINE_TAGS else " "

    return tidy(html.unescape(TAG.sub(gap, text)))


def read_entries(grid: Grid) -> list[Entry] | None:
    """None if the grid has no such headings."""
    if grid.is_named:
        cells = zip(*(as_text(column).to_pylist() for column in grid.cells.columns), strict=True)
        rows = list(enumerate([grid.cells.column_names, *map(list, cells)], 1))
    else:
        whole = grid.rows(np.arange(len(grid.cells))) | grid.ragged
        rows = [(int(grid.lines[position]), row) for position, row in whole.items()]
    start = next((n for n, (_, row) in enumerate(rows[:HEADER_ROWS]) if "name" in _places(row)), None)
    if start is None:
        return None
    header = rows[start][1]
    places = _places(header)
    if lacking := [heading for key, heading in NEEDED.items() if key not in places]:
        raise InputError(f"The data dictionary has no column “{lacking[0]}”. Download it from REDCap again.")
    entries: dict[str, Entry] = {}
    for line, row in rows[start + 1 :]:
        said = {key: "".join(row[place : place + 1]).strip() for key, place in places.items()}
        said = {key: "" if text == "NA" else text for key, text in said.items()}  # as R writes an empty cell
        said |= {key: fold(said[key]) for key in ("name", "type")}
        if row == header or not (said["name"] and (said["type"] or said["label"])):
            continue
        entry = Entry(line, **said)
        _check(
            entry,
            entries,
            is_too_long=bool("".join(row[len(header) :]).strip()) or len(row) > len(header) + 1,
        )
        entries[entry.name] = entry
    if not entries:
        raise InputError("The data dictionary lists no fields.")
    return [entry for entry in entries.values() if entry.type != "descriptive"]


def _places(row: list[str]) -> dict[str, int]:
    letters = [re.sub("[^a-z]", "", fold(cell)) for cell in row]
    return {
        key: place
        for key, pattern in HEADINGS.items()
        for place, heading in reversed(list(enumerate(letters)))
        if re.fullmatch(pattern, heading)
    }


def _check(entry: Entry, earlier: dict[str, Entry], *, is_too_long: bool) -> None:
    where = f"Line {entry.line} of the data dictionary"
    if is_too_long:
        raise InputError(
            f"{where} has more cells than its header. Put quotes around cells that hold the separator."
        )
    if entry.type not in TYPES:
        raise InputError(f"{where} has the field type {shorten(entry.type)}, which REDCap does not have.")
    if entry.name in earlier:
        raise InputError(
            f"{where} describes {shorten(entry.name)} again, after line {earlier[entry.name].line}."
        )
