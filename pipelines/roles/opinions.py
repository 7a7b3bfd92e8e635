"""Columns that say what the label says. A model that has one agrees with every wrong label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pipelines.roles.clues import classes_if_few, is_opinion
from pipelines.roles.words import are_answers, listed, plain
from pipelines.tables.limits import FEW_CLASSES
from pipelines.tables.spellings import PLAIN_NUMBER, Categories, fold
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

# Cohen's kappa. The commoner the words of the classes, the more it takes to tell a vote from a symptom.
SOME, FAIR, MUCH, NEARLY_ALL = 0.2, 0.45, 0.55, 0.85
LONE_ANSWER = 0.65  # a yes/no column, which may always be a symptom, unless a panel of them agrees
STOCK_WORDS = listed(
    "normal abnormal positive negative pos neg ve present absent low medium high none mild "
    "agree neutral never often sometimes nie oft manchmal nunca siempre sempre jamais parfois 同意 一般 从不"
)
LARGEST_PANEL = 5  # more columns with the label's classes, if they are most of the table, are a questionnaire
FEWEST_ROWS = 20


class Opinions(NamedTuple):
    sure: dict[str, float]  # each with the share of rows on which it agrees with the label
    doubtful: dict[str, float]


def find_opinions(table: Table, names: Sequence[str], label: str) -> Opinions:
    given, found = read_classes(table, label), Opinions({}, {})
    coded = replace(given, names=tuple(map(table.about(label).code_of, given.names)))
    measured = {
        name: agreement
        for name in names
        if len(table.distinct(name).cells) <= 4 * len(given.names) + 4
        if (classes := classes_if_few(table, name, most=max(FEW_CLASSES, 2 * len(given.names))))
        and (
            agreement := _agreement(classes, coded if _has_bare_codes(table, name, classes, coded) else given)
        )
    }
    alike = [kappa for _, kappa, same_words in measured.values() if same_words]
    numbered = all(map(PLAIN_NUMBER.fullmatch, given.names))
    yes_or_no = are_answers(given.names) or (numbered and len(given.names) == 2)
    stock = numbered or bool(STOCK_WORDS & set(map(plain, given.names))) or min(alike, default=1) < SOME / 2
    panel = sum(kappa >= MUCH for kappa in alike) > 2
    sure, doubtful = (MUCH, FAIR) if stock else (SOME, SOME)
    questionnaire = len(alike) > max(LARGEST_PANEL, len(names) / 2)
    if yes_or_no:
        sure, doubtful = np.inf, NEARLY_ALL if questionnaire else FAIR if panel else LONE_ANSWER
    elif questionnaire and len(given.names) > 2:
        sure, doubtful = NEARLY_ALL, LONE_ANSWER if stock else SOME
    for name, (share, kappa, same_words) in measured.items():
        by_name = is_opinion(name) and (kappa >= SOME or (same_words and not (yes_or_no and share)))
        if by_name or (same_words and kappa >= sure and share > 0.5):
            found.sure[name] = share
        elif share < 1:  # else it is a giveaway
            recoded = (
                FAIR if not same_words and _abbreviates(read_classes(table, name), given) else NEARLY_ALL
            )
            if kappa >= (doubtful if same_words else recoded):
                found.doubtful[name] = share
    return found


def _has_bare_codes(table: Table, name: str, classes: Categories, coded: Categories) -> bool:
    """As a second reading has that was added to an export, and so is not in its dictionary."""
    return not table.about(name).codes and set(classes.names) <= set(coded.names)


def _abbreviates(classes: Categories, given: Categories) -> bool:
    """As `B` and `M` do `benign` and `malignant`."""
    pairs = zip(sorted(map(fold, classes.names)), sorted(map(fold, given.names)), strict=True)
    return all(short.isalpha() and name.startswith(short) for short, name in pairs)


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
