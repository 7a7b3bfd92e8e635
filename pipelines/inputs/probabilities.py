"""Check the probabilities of the user's own model. Swapped columns or gaps would change flags silently."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.tables.spellings import some

Arrays: TypeAlias = ArrayLike | Mapping[str, ArrayLike]  # by label column, if there are several

SWAP_EVIDENCE = 6.0  # in standard errors
SLACK, MOST_SLACK = 0.011, 0.5  # of a row's sum; rounding in many columns earns more


def read_arrays(given: Arrays, labels: Sequence[LabelColumn]) -> list[np.ndarray]:
    """For each label column, what `checked` gives."""
    by_name = given if isinstance(given, Mapping) else {labels[0].name: given}
    if missing := [label.name for label in labels if label.name not in by_name]:
        raise InputError(f"There are no probabilities for {missing[0]!r}. Pass a dict by label column.")
    return [_read_array(by_name[label.name], label) for label in labels]


def checked(matrix: np.ndarray, label: LabelColumn, place: Callable[[int], str]) -> np.ndarray:
    """Rows by classes, each adding up to 1. A row without a label, or with no value at all, is NaN."""
    subject = f"The probabilities for {label.name!r}"
    used = (label.codes != NO_LABEL) & ~np.isnan(matrix).all(axis=1)
    if not used.any():
        raise InputError(f"{subject} are empty on every row that would be audited.")
    totals = matrix.sum(axis=1)
    whole = 100 if np.median(np.nan_to_num(totals[used])) > 50 else 1
    slack = _slack(matrix[used][:1000] / whole)
    faults = {
        "are only partly filled in. Fill in the rest, or empty them all": np.isnan(totals),
        "include a negative number. If these are logits, apply softmax first": (matrix < 0).any(axis=1),
        "add up to {total:.4g}. Give every class its column; if each was scored on its own, divide by "
        "the row's sum": np.abs(totals / whole - 1) >= slack,
    }
    for problem, rows in faults.items():
        for row in np.flatnonzero(used & rows)[:1]:
            raise InputError(
                f"{subject} must be 0 or more and add up to {whole}, but those of {place(row)} "
                f"{problem.format(total=totals[row])}."
            )
    return matrix / np.where(used, totals, np.nan)[:, None]


def best_order(matrix: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, bool]:
    """The column that goes best with each class, and whether that is clearly better than their order."""
    known = (codes != NO_LABEL) & ~np.isnan(matrix).any(axis=1)
    centred, codes = matrix[known] - matrix[known].mean(axis=0), codes[known]
    fits = np.zeros((matrix.shape[1],) * 2)
    np.add.at(fits, codes, centred)
    best = linear_sum_assignment(fits, maximize=True)[1]
    rows = np.arange(len(codes))
    gains = centred[rows, best[codes]] - centred[rows, codes]
    # The best of all orders of many classes gains a good deal by chance.
    by_chance = np.sqrt(np.count_nonzero(best != np.arange(len(best))) * np.log(len(best)))
    return best, bool(gains.sum() > max(SWAP_EVIDENCE, by_chance) * np.sqrt(gains @ gains) + 1e-9)


def _slack(sample: np.ndarray) -> float:
    sample = np.nan_to_num(sample)
    step = next((10.0**-digits for digits in (2, 3, 4) if np.allclose(sample, sample.round(digits))), 0)
    return float(np.clip(sample.shape[1] * step / 2 + 1e-9, SLACK, MOST_SLACK))


def _read_array(given: ArrayLike, label: LabelColumn) -> np.ndarray:
    subject, classes = f"The probabilities for {label.name!r}", some(label.classes, 20)
    is_named = False
    if isinstance(given, pd.DataFrame):
        named = given.rename(columns=lambda name: str(name).strip())
        if sorted(named.columns) == sorted(label.classes):
            given, is_named = named[list(label.classes)], True
        elif not isinstance(given.columns, pd.RangeIndex):
            raise InputError(f"{subject} need one column named after each class: {classes}.")
    try:
        matrix = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{subject} must be numbers.") from None
    shape = len(label.codes), len(label.classes)
    if matrix.shape != shape:
        raise InputError(
            f"{subject} have the shape {matrix.shape}, but need {shape}: a line for each row of the table "
            f"and a column for each of {classes}."
        )
    matrix = checked(matrix, label, lambda row: f"row {row + 1}")
    if not is_named:
        known = ~np.isnan(matrix[:, 0])
        matrix = matrix[:, _sorted_columns(matrix[known], label.codes[known], label.classes)]
    if best_order(matrix, label.codes)[1]:
        raise InputError(f"{subject} seem to have their columns in another order than {classes}.")
    return matrix


def _sorted_columns(matrix: np.ndarray, codes: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class's column. scikit-learn sorts 2 before 10 but "10" before "2", and cells do not tell."""
    by_value, as_text = np.arange(len(classes)), np.argsort(np.argsort(classes))
    centred = matrix - matrix.mean(axis=0)
    return max(by_value, as_text, key=lambda order: centred[np.arange(len(codes)), order[codes]].sum())
