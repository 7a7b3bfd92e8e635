"""Which labels are ordered, and how: from what the user says, else the file, else the classes themselves."""

import csv
import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pipelines.errors import Decision, InputError
from pipelines.labelled import LabelColumn
from pipelines.roles.grade_words import names_a_scale
from pipelines.roles.grades import FEWEST_GRADES, MOST_GRADES, Grading, find_grading, is_outside
from pipelines.roles.record import Ordered
from pipelines.tables.dictionary.record import Field
from pipelines.tables.spellings import fold, matching_names, shorten, some, spelled_as, tidy
from pipelines.tables.table import Table
from pipelines.tables.values import declared_order, read_choices, read_classes

OPTION = "ordered"
Said = bool | Sequence[str]  # whether a label is ordered, or its grades from lowest to highest


def grading_of(table: Table, name: str, classes: Sequence[str]) -> Grading:
    about = table.about(name)
    if declared := [tidy(grade) for grade in declared_order(table, name) if not is_outside(grade)]:
        found = Grading(tuple(declared), True)
    else:
        found = _by_dictionary(f"{name} {about.display.name}", about, read_choices(table, name), classes)
    if len(found.scale) > MOST_GRADES:
        return Grading()
    return Grading(found.scale, found.is_proposed and len({*found.scale} & {*classes}) >= FEWEST_GRADES)


def _by_dictionary(title: str, about: Field, choices: Sequence[str], classes: Sequence[str]) -> Grading:
    """By the words of its choices, else as it lists them, or by their codes if only some have words."""
    offered = list(dict.fromkeys([*choices, *classes]))
    if (by_words := find_grading(title, offered)).scale or not choices:
        return by_words
    words = {about.code_of(each): each for each in offered if not is_outside(each)}
    by_codes = find_grading(title, list(words))
    codes = by_codes.scale
    if len(offered) == len(choices):
        listed = tuple(code for code in words if code in codes or not codes)
        # A last choice such as `0, None` is not the highest.
        codes = codes if listed[-1:] == codes[:1] else listed
    return Grading(
        tuple(words.get(code, code) for code in codes), by_codes.is_proposed or names_a_scale(title)
    )


def scales(table: Table, labels: Sequence[str], ordered: Ordered) -> dict[str, tuple[str, ...]]:
    """The scale of each ordered label."""
    said = dict.fromkeys(labels, ordered) if isinstance(ordered, bool) else _by_column(table, ordered)
    if others := [name for name in said if name not in labels]:
        raise InputError(f"Column {shorten(others[0])} is no label column, so cannot be ordered.", OPTION)
    found = {}
    for name in labels:
        classes = read_classes(table, name).names
        grading = grading_of(table, name, classes)
        if not isinstance(wanted := said.get(name, grading.is_proposed), bool):
            words = {code: each for each, code in table.about(name).codes.items() if code not in classes}
            wanted = [words.get(grade, grade) for grade in wanted]
        try:
            found[name] = settle_scale(name, classes, grading.scale, wanted)
        except InputError as error:
            example = repr(f"{name}=lowest,next,highest")
            raise InputError(f"{error.text} Write the order as {example}.", OPTION) from None
    return {name: scale for name, scale in found.items() if scale}


def settle_scale(column: str, classes: Sequence[str], told: Sequence[str], said: Said) -> tuple[str, ...]:
    """`told` is the scale that the file or the classes give. The result is empty for no order."""
    if said is False:
        return ()
    if said is True:
        if len(classes) < FEWEST_GRADES:
            return ()  # two classes are in order either way
        if not told:
            raise InputError(
                f"The order of the classes of {shorten(column)} cannot be told from their names: "
                f"{some(classes)}. List them from lowest to highest."
            )
        return tuple(told)
    scale = tuple(spelled_as(tidy(name), classes) for name in said if tidy(name))
    left_out = {fold(name): name for name in classes if name not in scale}
    for place, name in enumerate(scale):
        if name in scale[:place]:
            raise InputError(f"The order of {shorten(column)} has {shorten(name)} twice.")
        is_new = name not in classes and name not in told
        if is_new and (near := difflib.get_close_matches(fold(name), left_out, 1)):
            raise InputError(
                f"{shorten(column)} has no class {shorten(name)}. Did you mean {shorten(left_out[near[0]])}?"
            )
    if len(set(scale) & set(classes)) < min(FEWEST_GRADES, len(classes)) or len(scale) > MOST_GRADES:
        raise InputError(
            f"The order of {shorten(column)} needs from {FEWEST_GRADES} to {MOST_GRADES} of its classes, "
            f"which are {some(classes)}."
        )
    return scale


def on_scale(label: LabelColumn, scale: Sequence[str]) -> LabelColumn:
    order = tuple(label.classes.index(name) for name in scale if name in label.classes)
    return replace(label, scale=tuple(scale), order=order if len(order) >= FEWEST_GRADES else None)


def with_classes(label: LabelColumn, classes: Sequence[str]) -> LabelColumn:
    """`classes` begin with the label's own. A further one is on the scale if its place there can be told."""
    added = {fold(name): name for name in classes[len(label.classes) :]}
    scale = [name if name in label.classes else added.get(fold(name), name) for name in label.scale]
    for name in added.values() if scale else ():
        grades = [grade for grade in scale if grade in classes]
        # A skipped grade stays a step, unless the further class is that grade under another name.
        told = (
            find_grading(label.name, [*scale, name]).scale or find_grading(label.name, [*grades, name]).scale
        )
        for way in () if name in scale else (told, told[::-1]):
            if name in way and [grade for grade in way if grade in grades] == grades:
                scale = list(way)
    return on_scale(replace(label, classes=tuple(classes)), scale)


def with_offered(label: LabelColumn, extra: Sequence[str]) -> LabelColumn:
    """With all that experts can choose. A later round's label already has the extra classes in use."""
    return with_classes(label, list(dict.fromkeys([*label.classes, *label.choices, *extra])))


def order_remarks(table: Table, name: str, scale: Sequence[str], ordered: Ordered) -> Iterator[str]:
    """What was decided without the user, and which classes their own order leaves out."""
    classes = read_classes(table, name).names
    is_said = isinstance(ordered, bool) or name in _by_column(table, ordered)
    if scale:
        text = f"{shorten(name)} is read as ordered: {in_words(scale, classes)}."
        yield text if is_said else Decision(text, OPTION)
    elif not is_said and names_a_scale(name) and len(classes) >= FEWEST_GRADES:
        yield Decision(
            f"{shorten(name)} is read as unordered, since its classes do not tell their order.", OPTION
        )


def in_words(scale: Sequence[str], classes: Sequence[str]) -> str:
    outside = [name for name in classes if name not in scale]
    return " < ".join(scale) + (f", with {some(outside)} outside the scale" if outside else "")


def _by_column(table: Table, ordered: Sequence[str] | Mapping[str, Said] | None) -> dict[str, Said]:
    if isinstance(ordered, Mapping):
        return {
            table.find(str(name)): said if isinstance(said, bool) else _grades(said)
            for name, said in ordered.items()
        }
    found: dict[str, Said] = {}
    for entry in ordered or ():
        name, has_order, grades = entry.partition("=")
        if matching_names(entry, table.names):
            found[table.find(entry)] = True
        elif has_order:
            found[table.find(name)] = fold(grades) != "no" and _grades(grades)
        else:
            found |= dict.fromkeys(map(table.find, entry.split(",")), True)
    return found


def _grades(said: Sequence[str]) -> list[str]:
    return (
        next(csv.reader([tidy(said)], skipinitialspace=True)) if isinstance(said, str) else [*map(str, said)]
    )
