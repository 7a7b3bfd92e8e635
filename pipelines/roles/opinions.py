"""Columns that say what the label says. A model that has one agrees with every wrong label."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pipelines.roles.clues import classes_if_few, is_opinion
from pipelines.roles.words import are_answers, listed, plain
from pipelines.tables.spellings import PLAIN_NUMBER, Categories, fold
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

# Cohen's kappa. The commoner the words of the classes, the more it takes to tell a vote from a symptom.
SOME, FAIR, MUCH, NEARLY_ALL = 0.2, 0.45, 0.55, 0.85
LONE_ANSWER = 0.65  # a yes/no column, which may always be a symptom, unless a panel of them agrees
STOCK_WORDS = listed("normal abnormal positive negative pos neg ve present absent low medium high none mild")
FEWEST_ROWS = 20
FEWEST_MISSES = 12  # of guessing the commonest class; with fewer, a column could avoid them all by chance
MANY_CATEGORIES = 15


class Opinions(NamedTuple):
    sure: dict[str, float]  # each with the share of rows on which it agrees with the label
    doubtful: dict[str, float]


def find_opinions(table: Table, names: Sequence[str], label: str) -> Opinions:
    given, found = read_classes(table, label), Opinions({}, {})
    measured = {
        name: agreement
        for name in names
        if len(table.distinct(name).cells) <= 4 * len(given.names) + 4
        if (classes := classes_if_few(table, name)) and (agreement := _agreement(classes, given))
    }
    alike = [kappa for _, kappa, same_words in measured.values() if same_words]
    numbered = all(map(PLAIN_NUMBER.fullmatch, given.names))
    yes_or_no = are_answers(given.names) or (numbered and len(given.names) == 2)
    stock = numbered or bool(STOCK_WORDS & set(map(plain, given.names))) or min(alike, default=1) < SOME / 2
    panel = sum(kappa >= MUCH for kappa in alike) > 2
    sure, doubtful = (MUCH, FAIR) if stock else (SOME, SOME)
    if yes_or_no:
        sure, doubtful = np.inf, FAIR if panel else LONE_ANSWER
    for name, (share, kappa, same_words) in measured.items():
        if (same_words and kappa >= sure) or (is_opinion(name) and (same_words or kappa >= SOME)):
            found.sure[name] = share
        elif kappa >= (doubtful if same_words else NEARLY_ALL) and share < 1:  # else `fixes_label` has it
            found.doubtful[name] = share
    return found


def _agreement(classes: Categories, given: Categories) -> tuple[float, float, bool] | None:
    """The share of rows that agree, kappa, and whether the classes are the label's and not a recoding."""
    known = {fold(name): code for code, name in enumerate(given.names)}
    meaning = np.array([known.get(fold(name), -1) for name in classes.names])
    both = (classes.codes >= 0) & (given.codes >= 0)
    counts = np.zeros((len(meaning), len(known)))
    np.add.at(counts, (classes.codes[both], given.codes[both]), 1)
    # A rater may also be unsure, but a further number makes the column a count.
    strange = [name for name, code in zip(classes.names, meaning, strict=True) if code < 0]
    same_words = (meaning >= 0).sum() > 1 and not any(map(PLAIN_NUMBER.fullmatch, strange))
    if not same_words:
        meaning = counts.argmax(axis=1)
        if sorted(meaning) != list(range(len(known))):
            return None
    counts, meaning = counts[meaning >= 0], meaning[meaning >= 0]
    if (total := counts.sum()) < max(FEWEST_ROWS, both.sum() / 2):
        return (0, 0, True) if same_words and total < FEWEST_ROWS else None
    share = counts[np.arange(len(meaning)), meaning].sum() / total
    by_chance = counts.sum(axis=1) @ counts.sum(axis=0)[meaning] / total**2
    return share, (share - by_chance) / (1 - by_chance or 1), bool(same_words)


def fixes_label(table: Table, name: str, label: np.ndarray) -> bool | Literal["perhaps"]:
    """True for a recoding. A number that parts the classes may instead be what they were judged by."""
    column, rows = table.column(name), np.flatnonzero(label >= 0)
    label = label[rows]
    by_guessing = len(label) - np.bincount(label, minlength=1).max()
    if by_guessing < FEWEST_MISSES:
        return False
    is_number = column.kind == "number"
    cells = (
        np.nan_to_num(column.numbers[rows], nan=np.inf) if is_number else table.distinct(name).indices[rows]
    )
    values, distinct = pd.factorize(cells, sort=True)
    counts = np.bincount(values * (label.max() + 1) + label, minlength=len(distinct) * (label.max() + 1))
    counts = counts.reshape(len(distinct), -1)
    misses, classes = len(label) - counts.max(axis=1).sum(), np.count_nonzero(counts.sum(axis=0))
    if not is_number or len(distinct) <= classes:
        if len(distinct) > len(label) / 3:
            return False
        tolerated = 0.15 if len(distinct) >= MANY_CATEGORIES * classes / 2 else 0.02
        return not misses or (misses <= tolerated * by_guessing and "perhaps")
    turns = np.count_nonzero(np.diff(counts.argmax(axis=1))) - (classes - 1)
    if misses + turns / 2 > 0.02 * by_guessing:
        return False
    # Such as a dose that is 0, or a size that is empty, for exactly the benign rows.
    return bool(not misses and (np.count_nonzero(counts, axis=0) > 1).sum() <= 1) or "perhaps"
