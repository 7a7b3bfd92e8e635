"""Lay a dictionary over a table, and say where the two do not fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pipelines.errors import InputError
from pipelines.tables.dictionary.record import DISPLAY_LENGTHS, Box, Dictionary, Display, Field
from pipelines.tables.redcap.entries import FIXED_CHOICES, Entry, without_markup
from pipelines.tables.redcap.header import from_header, repeat_remarks
from pipelines.tables.redcap.matching import Match, copies_among, match_columns, suffix
from pipelines.tables.spellings import fold, fold_truth, shorten, some
from pipelines.tables.table import Table
from pipelines.tables.values import CODES, NO_CATEGORY_MARKS

# REDCap's codes for why a value is missing, which no field lists among its choices.
NO_VALUE = re.compile(rf"ni|inv|unk|nask|asku|navu?|msk|np|q[si]|trc|unc|der|[pn]inf|oth|{CODES.pattern}")
MOST_UNLISTED = 0.1  # of a column's cells; with more, it was probably recoded, and the words would be wrong
MOST_COMPARED = 2_000
TICK_WORDS = {"Unchecked": "No", "Checked": "Yes"}


@dataclass(frozen=True)
class Tally:
    """How many of a column's cells are a field's codes, or its words."""

    lead: int  # of the cells that can only be codes over those that can only be words
    unlisted: list[str]
    fits: bool


def describe_columns(
    table: Table, own: Mapping[str, Field], entries: Sequence[Entry] | None, *, must_fit: bool
) -> Dictionary:
    """`own` is what the file says of its columns, by heading."""
    fields = {name: own[table.heading(name)] for name in table.names if table.heading(name) in own}
    for name, found in from_header(table, {entry.form for entry in entries or ()} - {""}).items():
        known = fields.get(name, Field())
        box = found.box and _box_in_words(known.display.name, found.box)
        fields[name] = replace(
            found, display=known.display, choices=known.choices, codes=known.codes, box=box
        )
    if entries is None:
        return Dictionary(_with_distinct_names(table, fields), repeat_remarks(table, fields))
    matches = match_columns(table, entries)
    undescribed = [name for name in table.names if name not in matches and not _is_redcaps(fields.get(name))]
    if (
        must_fit
        and len(matches) < len(undescribed)
        and 2 * len({m.entry for m in matches.values()}) < len(entries)
    ):
        raise InputError(
            f"The data dictionary describes {f'only {some(list(matches), 3)}' if matches else 'none'} of the "
            f"table's {len(table.names):,} columns. The table has {some(undescribed, 3)}, and the dictionary "
            f"{some([entry.name for entry in entries], 3)}. Is it another project's?"
        )
    choices, remarks = _choices(table, matches, must_fit)
    if undescribed and must_fit:
        remarks.insert(0, _on_undescribed(undescribed, matches, entries))
    follows = _dependencies(matches, entries)
    questions = _distinct({m.entry.name: m.entry.title or m.entry.name for m in matches.values() if m.code})
    for name, match in matches.items():
        entry, field = match.entry, match.entry.field()
        if match.code:
            box = Box(questions[entry.name], entry.answers().get(match.code, match.code))
            field = replace(
                field, box=box, display=replace(field.display, name=f"{box.question}: {box.answer}")
            )
        answers = FIXED_CHOICES["yesno"] if match.code else _distinct(entry.answers())
        fields[name] = replace(
            field,
            choices=choices.get(name, {}),
            codes={words: code for code, words in answers.items()} if choices.get(name) else {},
            follows=follows[entry.name],
            is_identifier=entry.is_identifier or match.is_identifier,
            is_record=entry is entries[0] and entry.type == "text" and name == table.names[0],
        )
    for name, entry in copies_among(undescribed, entries).items():
        known = fields.get(name, Field())
        fields[name] = replace(known, follows=follows[entry.name], is_identifier=entry.is_identifier)
    return Dictionary(_with_distinct_names(table, fields), remarks + repeat_remarks(table, fields))


def _on_undescribed(names: Sequence[str], matches: Mapping[str, Match], entries: Sequence[Entry]) -> str:
    remark = f"Not in the data dictionary, so read as they stand: {some(names)}."
    found = {match.entry for match in matches.values()}
    if lost := [entry.name for entry in entries if entry.is_identifier and entry not in found]:
        remark += f" If one is the identifier {some(lost, 3)} under another name, give it that name back."
    return remark


def _is_redcaps(field: Field | None) -> bool:
    return bool(field and (field.left_out or field.is_identifier))


def _box_in_words(label: str, box: Box) -> Box:
    """REDCap's exports for SPSS and Stata put the words into the variable's label."""
    question, choice, answer = label.partition(" (choice=")
    return Box(question, answer.removesuffix(")")) if choice else box


def _choices(
    table: Table, matches: Mapping[str, Match], must_fit: bool
) -> tuple[dict[str, dict[str, str]], list[str]]:
    listed = {
        name: answers
        for name, match in matches.items()
        if (answers := {"0": "Unchecked", "1": "Checked"} if match.code else match.entry.answers())
        if match.code or match.entry.type != "checkbox"
    }
    tallies = {name: _tally(table, name, answers) for name, answers in listed.items()}
    lead_of_file = sum(tally.lead for tally in tallies.values())
    choices, remarks = {}, []
    for name, tally in tallies.items():
        answers, is_coded = listed[name], (tally.lead or lead_of_file) >= 0
        if matches[name].code:  # some exports have the answer's own words for a tick, which need no others
            choices[name] = {} if tally.unlisted else FIXED_CHOICES["yesno"] if is_coded else TICK_WORDS
            continue
        if tally.fits or not must_fit:
            choices[name] = _distinct(answers) if is_coded else _as_spelled(table, name, answers)
        if tally.unlisted:
            result = "which is read as it stands" if name in choices else "so none of its words are used"
            remarks.append(
                f"Column {shorten(name)}: the data dictionary lists {some(list(answers), 5)} but not "
                f"{some(tally.unlisted, 3)}, {result}."
            )
    misfits = [name for name, tally in tallies.items() if name not in choices]
    if 2 * len(misfits) > max(2, sum(not matches[name].code for name in tallies)):
        name = misfits[0]
        raise InputError(
            f"The codes of {some(misfits, 3)} are not those of the data dictionary: {shorten(name)} has "
            f"{some(tallies[name].unlisted, 3)}, and the dictionary {some(list(listed[name]), 5)}. "
            "Use the table as it was exported, or the dictionary that goes with it."
        )
    return choices, remarks


def _tally(table: Table, name: str, answers: Mapping[str, str]) -> Tally:
    codes, words = set(map(fold_truth, answers)), set(map(fold, answers.values()))
    missing = set(map(fold, ("", *NO_CATEGORY_MARKS, *table.options.missing)))
    distinct, lead, filled, unlisted = table.distinct(name), 0, 0, Counter[str]()
    for cell, count in zip(
        distinct.cells[:MOST_COMPARED].to_pylist(), distinct.counts.tolist(), strict=False
    ):
        is_code, is_word = fold_truth(cell) in codes, fold(without_markup(cell)) in words
        lead += count * (is_code - is_word)
        filled += count * (fold(cell) not in missing)
        if not (is_code or is_word or fold(cell) in missing):
            unlisted[cell.strip()] += count
    strange = sum(count for cell, count in unlisted.items() if not NO_VALUE.fullmatch(fold(cell)))
    return Tally(
        lead, [cell for cell, _ in unlisted.most_common()], strange <= max(1, MOST_UNLISTED * filled)
    )


def _as_spelled(table: Table, name: str, answers: Mapping[str, str]) -> dict[str, str]:
    cells = table.distinct(name).cells[:MOST_COMPARED].to_pylist()
    spelled = {fold(without_markup(cell)): cell for cell in cells if "<" in cell or "&" in cell}
    return {spelled.get(fold(words), words): words for words in answers.values()}


def _dependencies(matches: Mapping[str, Match], entries: Sequence[Entry]) -> dict[str, list[str]]:
    """By field, the columns that it follows, also by way of fields that were not exported."""
    references, columns = {entry.name: entry.references for entry in entries}, defaultdict(list)
    for name, match in matches.items():
        for code in {"", suffix(match.code)}:
            columns[match.entry.name, code].append(name)
    follows = {}
    for field in references:
        found, waiting = set(), list(references[field])
        while waiting:
            if (reference := waiting.pop()) not in found:
                found.add(reference)
                waiting += references.get(reference[0], [])
        follows[field] = sorted({name for other, code in found for name in columns[other, suffix(code)]})
    return follows


def _distinct(words: Mapping[str, str]) -> dict[str, str]:
    """Those that are the same get their key in brackets."""
    counts = Counter(map(fold, words.values()))
    return {key: each if counts[fold(each)] == 1 else f"{each} ({key})" for key, each in words.items()}


def _with_distinct_names(table: Table, fields: Mapping[str, Field]) -> dict[str, Field]:
    """And short enough for the page. A long label goes on in the help."""
    most = DISPLAY_LENGTHS["name"]
    titles = {name: fields.get(name, Field()).display.name or name for name in table.names}
    names, fitted = _distinct({name: _cut(title, most) for name, title in titles.items()}), {}
    for name, field in fields.items():
        title, unit, help = field.display.name, field.display.unit, field.display.help
        if len(title) > most and not field.box:
            help = f"…{title[len(_cut(title, most)) - 1 :].strip()} {help}".strip()
        shown = names[name] if len(names[name]) <= most else f"{_cut(title, most // 2)} ({_cut(name, 40)})"
        display = Display(shown * (title not in ("", name)), unit, _cut(help, DISPLAY_LENGTHS["help"]))
        fitted[name] = replace(field, display=display)
    return fitted


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"
