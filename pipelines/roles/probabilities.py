"""Columns with the probabilities of the user's own model: which they are, and which class each is for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from pipelines.errors import InputError, Question
from pipelines.inputs.probabilities import best_order, checked
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.roles.clues import classes_if_few
from pipelines.roles.order import with_classes
from pipelines.roles.record import Roles
from pipelines.roles.splits import only_test_rows, read_parts
from pipelines.tables.limits import MAX_CLASSES
from pipelines.tables.spellings import fold, matching_names, shorten, some, spelled_as
from pipelines.tables.table import Table
from pipelines.tables.values import read_label

OPTION = "probabilities"
PERCENT = re.compile(r"(?i)%|percent|prozent|pct")
ECHO = 0.98  # agreement, or rank correlation, with the model's output
FEWEST_ROWS = 20


def find_columns(table: Table, entries: Iterable[str]) -> dict[str, str]:
    """Entries are `COL`, `COL=CLASS` or a pattern such as `p_*`. A class that is not stated is empty."""
    stated: dict[str, str] = {}
    for whole in entries:
        for entry in [whole] if _split(whole, table) else whole.split(","):
            if found := _split(entry, table):
                stated[table.find(found[0])] = found[1].strip()
            else:
                names = [name for name in table.names if fnmatchcase(name, entry)]
                for name in names or [table.find(entry.partition("=")[0])]:
                    stated.setdefault(name, "")
    return stated


def match_classes(table: Table, roles: Roles) -> dict[str, str]:
    """The class of each of `roles.probabilities`. Where neither the user nor its name says it, that asks."""
    stated, label = roles.probabilities, _audited_label(table, roles)
    about = table.about(label.name)
    found = {name: spelled_as(about.in_words(said), label.classes) for name, said in stated.items() if said}
    free = [each for each in label.classes if each not in found.values()]
    found |= _by_name([name for name in stated if name not in found], free)
    if codes := {
        about.codes[each]: each for each in free if each in about.codes and each not in found.values()
    }:
        by_code = _by_name([name for name in stated if name not in found], list(codes))
        found |= {name: codes.get(code, code) for name, code in by_code.items()}
    if is_assumed := not found and len(stated) == 1 and label.positive is not None:
        found = dict.fromkeys(stated, str(label.positive_class))
    if unknown := [name for name in stated if name not in found]:
        raise Question(
            f"The name of {some(unknown)} does not tell which class it is the probability of. State the "
            f"class of each such column, even one that no row has. {shorten(label.name)} has "
            f"{some(label.classes)}.",
            OPTION,
            {f"{unknown[0]}=CLASS": "and so on"},
        )
    found = {name: found[name] for name in stated}
    label, matrix = read_columns(table, found, label)
    best, is_clear = best_order(matrix, label.codes)
    for name, own in found.items():
        better = label.classes[int(np.argmax(best == label.classes.index(own)))]
        if (is_clear or is_assumed) and better != own and not stated[name]:
            raise Question(
                f"Column {shorten(name)} would be read as the probability of {shorten(own)}, but goes with "
                f"the label {shorten(better)}. State the class of each column.",
                OPTION,
                {f"{name}={better}": "as the labels suggest", f"{name}={own}": "if you are sure"},
            )
    return found


def read_columns(
    table: Table, classes: Mapping[str, str], label: LabelColumn
) -> tuple[LabelColumn, np.ndarray]:
    """The label with any classes that only the model has, and its probabilities as `checked` gives them."""
    if doubled := [each for each, count in pd.Series(classes).value_counts().items() if count > 1]:
        names = [name for name, each in classes.items() if each == doubled[0]]
        raise InputError(f"Columns {some(names)} are for the same class. Choose one model's.", OPTION)
    lacking = [each for each in label.classes if each not in classes.values()]
    extra = [each for each in classes.values() if each not in label.classes]
    if (extra and lacking) or len(label.classes) + len(extra) > MAX_CLASSES:
        raise InputError(
            f"{shorten(label.name)} has no class {some(extra)}. It has {some(lacking or label.classes)}.",
            OPTION,
        )
    label = with_classes(label, (*label.classes, *extra))
    values = np.column_stack([_numbers(table, name) for name in classes])
    codes = [label.classes.index(each) for each in classes.values()]
    if len(codes) == 1:
        if len(label.classes) > 2:
            raise InputError(
                f"{shorten(label.name)} has {len(label.classes)} classes, so one column of probabilities is "
                "too few. Each class needs its own.",
                OPTION,
            )
        chance = _single(table, next(iter(classes)), np.where(label.codes == NO_LABEL, np.nan, values[:, 0]))
        values, codes = np.column_stack([chance, 1 - chance]), [codes[0], 1 - codes[0]]
    matrix = np.zeros((len(table), len(label.classes)))
    matrix[:, codes] = values
    matrix[np.isnan(values).all(axis=1)] = np.nan
    try:
        return label, checked(matrix, label, table.place)
    except InputError as error:
        hint = f" There is no column for {some(lacking)}." if lacking and len(classes) > 1 else ""
        raise InputError(error.text + hint, OPTION) from None


def cautions(classes: Mapping[str, str], label: LabelColumn, matrix: np.ndarray) -> Iterator[str]:
    if len(classes) > 1 and (lacking := [each for each in label.classes if each not in classes.values()]):
        yield f"The model has no column for {some(lacking)}, so it never predicts that."
    if best_order(matrix, label.codes)[1]:
        yield "The probabilities fit the labels clearly better with their classes in another order."


def find_echoes(table: Table, names: Sequence[str], roles: Roles) -> list[str]:
    """The columns that repeat the model's prediction, confidence or loss, and would tell it to experts."""
    label, matrix = read_columns(table, roles.probabilities, _audited_label(table, roles))
    rows = np.flatnonzero(~np.isnan(matrix[:, 0]))
    rows = np.random.default_rng(0).permutation(rows)[:5000]
    predicted = matrix[rows].argmax(axis=1)
    if len(rows) < FEWEST_ROWS or not np.ptp(predicted):
        return []
    scores = pd.DataFrame({"top": matrix[rows].max(axis=1), "own": matrix[rows, label.codes[rows]]}).rank()
    allowed = (1 - ECHO) * (len(rows) - np.bincount(predicted).max())

    def is_echo(name: str) -> bool:
        if found := classes_if_few(table, name, most=len(label.classes)):
            counts = pd.crosstab(found.codes[rows], predicted)
            return bool(len(rows) - counts.max(axis=1).sum() <= allowed)
        with np.errstate(all="ignore"):  # a column may not vary on these rows
            ranks = pd.Series(table.column(name).numbers[rows]).rank()
            return bool(ranks.nunique() > 2 and (scores.corrwith(ranks).abs() >= ECHO).any())

    return list(filter(is_echo, names))


def _audited_label(table: Table, roles: Roles) -> LabelColumn:
    if len(roles.labels) != 1:
        raise InputError("Columns of probabilities are for one label column. Audit one at a time.", OPTION)
    label = read_label(table, roles.labels[0], roles.positive.get(roles.labels[0]))
    return only_test_rows(label, read_parts(table, roles.split)) if roles.split else label


def _split(entry: str, table: Table) -> tuple[str, str] | None:
    """A column and its class. Either may hold an equals sign, as in `P(y=1)` or `<=50K`."""
    cuts = [len(entry), *(mark.start() for mark in re.finditer("=", entry))]
    exact = [cut for cut in cuts if entry[:cut] in table.positions]
    cuts = exact or [cut for cut in cuts if matching_names(entry[:cut], table.names)]
    return (entry[: cuts[0]], entry[cuts[0] + 1 :]) if cuts else None


def _by_name(names: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """`p_no_cancer` is for "no cancer" and not "cancer"; `model1_p0` is for 0 once `model1_p1` has 1."""
    keys = {each: _words(each) for each in classes}
    candidates = {}
    for name, words in zip(names, map(_words, names), strict=True):
        inside = [each for each, key in keys.items() if key in words]
        outer = {keys[each] for each in inside}
        candidates[name] = {each for each in inside if sum(keys[each] in key for key in outer) == 1}
    found: dict[str, str] = {}
    while sure := {name: min(left) for name, left in candidates.items() if len(left) == 1}:
        found |= sure
        candidates = {name: left - {*sure.values()} for name, left in candidates.items() if name not in sure}
    return found


def _words(text: str) -> str:
    text = fold(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])-(?=[^\W\d_])", " ", text))
    words = re.findall(r"[^\W\d_]+|\d+|[^\w\s.]", text)
    return f" {' '.join(words)} "


def _numbers(table: Table, name: str) -> np.ndarray:
    column = table.column(name)
    if column.kind not in ("number", "empty"):
        raise InputError(f"Column {shorten(name)} does not hold numbers, as probabilities do.", OPTION)
    return column.numbers


def _single(table: Table, name: str, values: np.ndarray) -> np.ndarray:
    """With no sum to go by, only a sign, the name or a value over 50 marks percentages."""
    marked = PERCENT.search(name) or table.text(name).str.contains("%", regex=False).any()
    whole = 100 if marked or (values > 50).any() else 1
    for row in np.flatnonzero((values < 0) | (values > whole))[:1]:
        raise InputError(
            f"Column {shorten(name)} has {values[row]:g} on {table.place(row)}, which is no probability. "
            "Use values from 0 to 1, or percentages with a % sign. Convert logits and other scores first.",
            OPTION,
        )
    return values / whole
