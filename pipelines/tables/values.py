"""A column's cells as classes, categories, numbers or ids."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.labelled import LabelColumn
from pipelines.row_ids import join_ids
from pipelines.tables.limits import FEW_CLASSES, MAX_CATEGORIES, MAX_CLASSES, MAX_PROBABILITIES
from pipelines.tables.spellings import (
    PLAIN_NUMBER,
    TRUTHS,
    Categories,
    categorise,
    find_name,
    fold,
    fold_truth,
    shorten,
    some,
    tidy,
)
from pipelines.tables.table import Table

# None, NA and 0 are labels. These are not.
NO_LABEL_MARKS = ("?", "#N/A", "#NV", "#NULL!", "#VALUE!", "#REF!")
NO_CATEGORY_MARKS = ("NA", "N/A", "NaN", "null", "<NA>", *NO_LABEL_MARKS[1:])
DOTS = re.compile(r"\.[a-z.]?")  # how SAS and Stata write a missing value
CODES = re.compile(r"-[7-9]|-?(9+[7-9]|77+|88+)")  # surveys count down from -9, 99 or 999
SPELLINGS_A_CLASS = 4  # a column with more is refused before they are compared one by one


def read_classes(table: Table, name: str) -> Categories:
    if (variety := len(table.distinct(name).cells)) > SPELLINGS_A_CLASS * MAX_CLASSES:
        raise _too_varied(name, variety, MAX_CLASSES, "a label column")
    marks = (*NO_LABEL_MARKS, *table.options.missing, *placeholders(table, name))
    keys = _class_keys(table, name) - set(map(fold, marks))
    key = tidy if table.options.exact_spelling else fold_truth if keys <= TRUTHS.keys() else fold
    order = _by_code(table, name) or declared_order(table, name)
    return categorise(table.distinct(name), marks, key, order)


def declared_order(table: Table, name: str) -> list[str]:
    return table.origin.class_orders.get(table.heading(name), [])


def _by_code(table: Table, name: str) -> list[str]:
    """A dictionary's words leave the classes in the order of their codes, as a user's own model has them."""
    about = table.about(name)
    codes = {words: about.code_of(words) for words in about.choices.values()}
    if all(map(PLAIN_NUMBER.fullmatch, codes.values())):
        return sorted(codes, key=lambda words: float(codes[words].replace(",", ".")))
    return sorted(codes, key=codes.__getitem__)


def read_choices(table: Table, name: str) -> tuple[str, ...]:
    """The classes that the dictionary offers, in its order, whether or not a row has them."""
    about, marks = table.about(name), set(map(fold, (*NO_LABEL_MARKS, *table.options.missing)))
    spelled = {fold(each): each for each in read_classes(table, name).names} if about.choices else {}
    offered = (each for each in about.choices.values() if not marks & {fold(each), fold(about.code_of(each))})
    return tuple(dict.fromkeys(spelled.get(fold(each), each) for each in offered))


def placeholders(table: Table, name: str) -> list[str]:
    """Dots, and codes unlike any class (-9 among 0 and 1, but not 99 among 10 and 20), beside two classes."""
    keys = _class_keys(table, name)
    others = {key for key in keys if not (DOTS.fullmatch(key) or CODES.fullmatch(key))}
    if len(others) < 2 or table.options.exact_spelling:
        return []
    digits = max(len(run) for key in others for run in re.findall(r"\d*", key))
    has_negatives = any(re.match(r"-\d", key) for key in others)
    return sorted(
        key
        for key in keys - others
        if key[0] == "."
        or len(key.lstrip("-")) > digits
        or (key[0] == "-" and not has_negatives and key[1:] not in others)
    )


def _class_keys(table: Table, name: str) -> set[str]:
    keys = set(map(fold, table.distinct(name).cells.to_pylist()))
    return keys - {"", *map(fold, (*NO_LABEL_MARKS, *table.options.missing))}


def read_label(table: Table, name: str, positive: str | None = None) -> LabelColumn:
    if (variety := len(table.distinct(name).cells)) > FEW_CLASSES and _is_measurement(table, name):
        raise InputError(
            f"Column {shorten(name)} has {variety:,} different values, most with decimals, as a measurement "
            "has. Choose another column, or group its values."
        )
    classes = read_classes(table, name)
    if len(classes.names) > FEW_CLASSES:
        _check_many(table, name, len(classes.names))
    if len(classes.names) < 2:
        found = f"only the class {some(classes.names)}" if classes.names else "no labels"
        problem = f"Label column {shorten(name)} has {found}; it needs two classes or more."
        if classes.merged:
            raise InputError(f"{problem} Its spellings can be kept apart.", "exact_spelling")
        raise InputError(problem)
    label = LabelColumn(name, classes.names, classes.codes, choices=read_choices(table, name))
    if len(classes.names) > 2:
        return label
    chosen = classes.names[1] if positive is None else find_name(positive, classes.names, f"{name} class")
    return replace(label, positive=classes.names.index(chosen))


def _is_measurement(table: Table, name: str) -> bool:
    """Codes such as 250.01 are told from it by having many rows each."""
    with suppress(InputError):  # a question about its decimal mark
        fractions = (table.column(name).numbers % 1 > 0).mean() > 0.5
        return bool(fractions and 5 * len(table.distinct(name).cells) > len(table))
    return False


def _check_many(table: Table, name: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise _too_varied(name, count, MAX_CLASSES, "a label column")
    if 2 * count > len(table):
        raise InputError(
            f"Column {shorten(name)} has {count:,} different values in {len(table):,} rows, too few rows "
            "for that many classes. Choose another column, or group its values."
        )
    if count * len(table) > MAX_PROBABILITIES:
        raise InputError(
            f"Column {shorten(name)} has {count:,} classes, for which the limit is "
            f"{MAX_PROBABILITIES // count:,} rows. Remove rows, or group its values."
        )


def read_categories(table: Table, name: str) -> Categories:
    distinct = table.distinct(name)
    if len(distinct.cells) > MAX_CATEGORIES:
        raise _too_varied(name, len(distinct.cells), MAX_CATEGORIES, "a categorical feature")
    # In short codes case can carry meaning (genotypes AA, Aa, aa), unless one spelling is a rare slip.
    common = {tidy(text) for text in distinct.cells.filter(distinct.counts > len(table) / 20).to_pylist()}
    keys = Counter(map(fold, common))
    apart = {code for code in common if len(code) <= 2 and keys[fold(code)] > 1}

    def key(text: str) -> str:
        return f"={tidy(text)}" if tidy(text) in apart or table.options.exact_spelling else fold(text)

    order = _by_code(table, name)
    return categorise(distinct, (*NO_CATEGORY_MARKS, *table.options.missing), key, order)


def read_numbers(table: Table, name: str) -> np.ndarray:
    column = table.column(name)
    if column.kind != "empty" and np.isnan(column.numbers).all():
        raise InputError(f"Column {shorten(name)} holds no numbers. Read it as categories, or ignore it.")
    return np.require(column.numbers, requirements="W")


def id_cells(table: Table, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({name: pc.utf8_trim_whitespace(table.strings(name)).to_pandas() for name in names})


def read_ids(table: Table, names: str | Sequence[str]) -> pd.Series:
    """One text a row, and no two alike. Of several columns, some may be empty."""
    names = [names] if isinstance(names, str) else names
    ids, several = join_ids(id_cells(table, names)), len(names) > 1
    where = f"columns {some(names)}" if several else f"column {shorten(names[0])}"
    if (blank := ids == "").any():
        raise InputError(
            f"Id {where} {'are' if several else 'is'} empty on {table.place(blank.argmax())}. "
            "Fill it in, or do without an id column."
        )
    if (repeated := ids.duplicated()).any():
        second = repeated.argmax()
        first = (ids == ids[second]).argmax()
        remedy = (
            "Add the column that tells them apart to the id, or remove one of them."
            if several
            else "If one subject has several rows, make this column the group instead, "
            "or add the visit to the id."
        )
        raise InputError(
            f"Id {shorten(ids[second])} in {where} is on {table.place(first)} and again on "
            f"{table.place(second)}. {remedy}"
        )
    return ids


def _too_varied(name: str, variety: int, limit: int, role: str) -> InputError:
    return InputError(
        f"Column {shorten(name)} has {variety:,} different values; the limit for {role} is {limit:,}. "
        "Choose another column, or group its values."
    )
