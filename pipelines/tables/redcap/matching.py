"""Which entry of a dictionary each column belongs to, in an export with raw names or with labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.tables.redcap.entries import Entry, without_markup
from pipelines.tables.redcap.header import box_of
from pipelines.tables.spellings import fold, tidy
from pipelines.tables.table import Table


@dataclass(frozen=True)
class Match:
    entry: Entry
    code: str = ""  # of a checkbox
    is_identifier: bool = False  # it may be one, as it has the label of one


def match_columns(table: Table, entries: Sequence[Entry]) -> dict[str, Match]:
    headings = {name: tidy(table.heading(name)) for name in table.names}
    by_name, by_label = _by_name(headings, entries), _by_label(headings, entries)
    # A column that the user added to a raw export is no field just for being named like one's label.
    chosen = by_label | by_name if len(by_label) > len(by_name) else by_name
    return {name: chosen[name] for name in headings if name in chosen}


def copies_among(names: Sequence[str], entries: Sequence[Entry]) -> dict[str, Entry]:
    """Such as `sex.factor` and `dob.x`, which R makes of a field. No field's own name has a dot."""
    named = {entry.name: entry for entry in entries}
    stems = {name: re.split(r"\.|___", fold(name))[0] for name in names if "." in name}
    return {name: named[stem] for name, stem in stems.items() if stem in named}


def suffix(code: str) -> str:
    """As the code of a checkbox ends its column's name."""
    return re.sub(r"\W", "_", code.lower())


def _by_name(headings: dict[str, str], entries: Sequence[Entry]) -> dict[str, Match]:
    named, matches = {entry.name: entry for entry in entries}, {}
    for name, heading in headings.items():
        stem, _, ending = fold(heading).partition("___")
        if entry := named.get(fold(heading)):
            matches[name] = Match(entry)
        elif ending and (entry := named.get(stem)) and entry.type == "checkbox":
            codes = {suffix(code): code for code in entry.answers()}
            matches[name] = Match(entry, codes.get(ending, ending.upper()))
    return matches


def _by_label(headings: dict[str, str], entries: Sequence[Entry]) -> dict[str, Match]:
    """Fields that share a label come in the dictionary's order."""
    titled, columns = defaultdict(list), defaultdict(list)
    for entry in entries:
        titled[_key(entry.label)].append(entry)
    for name, heading in headings.items():
        box = box_of(heading)
        columns[(_key(box.question), _key(box.answer)) if box else (_key(heading), None)].append(name)
    matches: dict[str, Match] = {}
    for (title, answer), names in columns.items():
        candidates = [
            Match(entry, code)
            for entry in (titled[title] if title else ())
            if (entry.type == "checkbox") == (answer is not None)
            for code, words in (entry.answers() if answer is not None else {"": ""}).items()
            if answer is None or _key(words) == answer
        ]
        if len(candidates) == len(names):
            matches |= dict(zip(names, candidates, strict=True))
        elif candidates:  # nothing tells which of them were exported
            is_identifier = any(each.entry.is_identifier for each in candidates)
            matches |= dict.fromkeys(names, Match(candidates[0].entry, candidates[0].code, is_identifier))
    return matches


def _key(label: str) -> str:
    """Exports drop or change the quotes, line breaks and markup of a label."""
    return re.sub(r"""[\s"'^:]""", "", fold(without_markup(label)))
