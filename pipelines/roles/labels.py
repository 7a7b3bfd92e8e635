"""Which columns the page proposes to audit, and their positive classes."""

from collections.abc import Mapping, Sequence

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import SUBJECT_NAME
from pipelines.roles import clues, words
from pipelines.roles.opinions import find_opinions
from pipelines.roles.splits import is_split, numbers_folds
from pipelines.roles.trace_names import trace_names
from pipelines.tables.columns import FEW_CODES
from pipelines.tables.limits import FEW_CLASSES, MAX_CLASSES
from pipelines.tables.spellings import PLAIN_NUMBER, Categories, find_name, matching_names, shorten
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

MAX_PROPOSED_LABELS = 3


def likely_labels(table: Table, free: Sequence[str]) -> tuple[str, ...]:
    """Those audited before or named like a label, else the last few alike.

    One with a single class is proposed too if nothing speaks for another, so that the admin is told of it.
    """
    candidates = {
        name: classes.names
        for name in free
        if _is_discrete(table, name)
        if (
            classes := clues.classes_if_few(
                table, name, 1, MAX_CLASSES if clues.is_label(name) else FEW_CLASSES
            )
        )
        if not _has_another_role(table, name, classes.names)
    }
    if audited := [name for name in candidates if f"{name} (given)" in table.names]:
        return tuple(audited)
    names = [name for name in candidates if not clues.is_opinion(name)] or list(candidates)
    varied = [name for name in names if len(candidates[name]) > 1]
    named = [name for name in names if clues.is_label(name)]
    titled = [name for name in varied if clues.is_label(table.about(name).display.name)]
    if likely := [name for name in named if name in varied] or titled:
        return _one_of_each(table, sorted(likely, key=len))
    if named or not varied:
        return tuple((named or names)[-1:])
    last, usual = names[-1], candidates[varied[-1]]
    if words.tells_of_health(candidates[last][0]) and not any(map(words.tells_of_health, usual)):
        return (last,)
    twins = [name for name in varied if candidates[name] == usual]
    if twins == varied[-len(twins) :] and not all(map(PLAIN_NUMBER.fullmatch, usual)):
        different = _one_of_each(table, twins)
        # Of several opinions side by side the first is the label; if they stand apart, the last.
        side_by_side = table.names.index(twins[-1]) - table.names.index(twins[0]) < len(twins)
        if side_by_side if len(different) == 1 else len(twins) <= MAX_PROPOSED_LABELS:
            return different
    return (varied[-1],)


def positive_of(name: str, classes: Categories) -> str:
    return words.likely_positive(classes.names, classes.counts, name)


def positives(table: Table, labels: Sequence[str], said: str | Mapping[str, str] | None) -> dict[str, str]:
    binary = {label: classes for label in labels if len((classes := read_classes(table, label)).names) == 2}
    if isinstance(said, Mapping):
        chosen = {table.find(label): str(name) for label, name in said.items()}
    elif said is None:
        chosen = {}
    elif binary:
        # If no column has the class, the first one's error will list the classes that it does have.
        having = [
            label
            for label, classes in binary.items()
            if matching_names(table.about(label).in_words(str(said)), classes.names)
        ]
        chosen = dict.fromkeys(having or binary, str(said))
    else:
        raise InputError(f"A positive class ({shorten(str(said))}) needs a label column with two classes.")
    return {
        label: find_name(table.about(label).in_words(chosen[label]), classes.names, f"{label} class")
        if label in chosen
        else positive_of(label, classes)
        for label, classes in binary.items()
    }


def _one_of_each(table: Table, names: list[str]) -> tuple[str, ...]:
    """Without those that are opinions on an earlier one."""
    kept: list[str] = []
    while names and len(kept) < MAX_PROPOSED_LABELS:
        kept.append(names[0])
        opinions = find_opinions(table, names[1:], names[0]).sure
        names = [name for name in names[1:] if name not in opinions]
    return tuple(name for name in table.names if name in kept)


def _has_another_role(table: Table, name: str, classes: Sequence[str]) -> bool:
    spelled = words.words_of(name)
    return bool(
        name in trace_names(table.names)
        or table.about(name).left_out
        or table.about(name).is_identifier
        or clues.is_rater(name)
        or clues.OCCASION.fullmatch(spelled)
        or words.is_age_or_sex(name)
        or set(map(words.plain, classes)) <= words.SEXES
        or ((clues.ID.fullmatch(spelled) or SUBJECT_NAME.fullmatch(spelled)) and len(classes) >= 10)
        or len(classes) > len(table) / 2
        or is_split(table, name)
        or numbers_folds(table, name)
    )


def _is_discrete(table: Table, name: str) -> bool:
    """Words or a few whole numbers, unlike a measurement that happens to have few values."""
    column = table.column(name)
    if column.kind != "number":
        return column.kind == "category"
    few = clues.is_label(name) or len(table.distinct(name).cells) <= 2 * FEW_CODES
    return few and not (column.numbers % 1 > 0).any()
