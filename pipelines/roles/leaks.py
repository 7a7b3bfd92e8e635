"""What experts may safely see."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.roles.clues import LABEL, OPINION, TRACE, same_classes, words_of
from pipelines.tables.limits import MAX_CLASSES
from pipelines.tables.numerals import MISSING_MARKS
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

GIVEAWAY = 0.9  # share of the majority guess's errors that a column removes
FEWEST_TELLING_ROWS = 10  # fewer could fall into one class by chance


def safe_to_show(table: Table, names: Sequence[str], labels: Sequence[str]) -> tuple[str, ...]:
    """The columns from which an expert could not simply read a given label."""
    sample = table.sample()
    given = [read_classes(sample, label).codes for label in labels]
    return tuple(
        name
        for name in names
        if not TRACE.fullmatch(name)
        and not _named_like_label(sample, name, labels)
        and not any(_gives_away(cells, codes) for cells in _readings(sample, name) for codes in given)
    )


def _readings(table: Table, name: str) -> list[np.ndarray]:
    """The cells as codes, and whether each is missing: a tumour has a size only where there is one."""
    distinct = table.distinct(name)
    marks = pa.array([*MISSING_MARKS, *map(str.lower, table.options.missing)])
    missing = pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(distinct.cells)), marks)
    return [distinct.indices, missing.to_numpy(zero_copy_only=False)[distinct.indices]]


def _named_like_label(table: Table, name: str, labels: Sequence[str]) -> bool:
    words = words_of(name)
    if any(f" {words_of(label)} " in f" {words} " for label in labels) or OPINION.search(words):
        return True
    return bool(LABEL.search(words)) and any(same_classes(table, name, label) for label in labels)


def _gives_away(cells: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the column is a recoding of the label.

    Either each of its few values nearly fixes the class, or the class fixes its value without one
    exception, as when grades have been grouped into benign and malignant.
    """
    values, distinct = pd.factorize(cells[codes >= 0])
    codes = codes[codes >= 0]
    if not len(codes) or len(distinct) > min(MAX_CLASSES, len(codes) / 4):
        return False
    counts = np.zeros((len(distinct), codes.max() + 1), int)
    np.add.at(counts, (values, codes), 1)
    errors, errors_without = len(codes) - counts.max(1).sum(), len(codes) - counts.sum(0).max()
    derived = counts.max(0).sum() == len(codes) >= counts.sum(1).max() + FEWEST_TELLING_ROWS
    return bool(derived or (errors_without and errors <= (1 - GIVEAWAY) * errors_without))
