"""Check held-out probabilities that a user brings. Swapped columns or gaps would change flags silently."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn

SWAP_EVIDENCE = 6.0  # in standard errors


def read_probabilities(
    given: ArrayLike | Mapping[str, ArrayLike], labels: Sequence[LabelColumn]
) -> list[np.ndarray]:
    """For each label column, a matrix of rows by classes, NaN where there is no label."""
    by_name = given if isinstance(given, Mapping) else {labels[0].name: given}
    if missing := [label.name for label in labels if label.name not in by_name]:
        raise InputError(f"There are no probabilities for {missing[0]!r}. Pass a dict by label column.")
    return [_checked(by_name[label.name], label) for label in labels]


def _checked(given: ArrayLike, label: LabelColumn) -> np.ndarray:
    subject = f"The probabilities for {label.name!r}"
    classes = ", ".join(map(repr, label.classes))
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
    labelled = label.codes != NO_LABEL
    if not is_named:
        matrix = matrix[:, _sorted_columns(matrix[labelled], label.codes[labelled], label.classes)]
    valid = (matrix >= 0).all(axis=1) & (np.abs(matrix.sum(axis=1) - 1) < 0.011)
    if (faulty := np.flatnonzero(labelled & ~valid)).size:
        raise InputError(f"{subject} must be 0 or more and add up to 1; those of row {faulty[0] + 1} do not.")
    if _columns_look_swapped(matrix[labelled], label.codes[labelled]):
        raise InputError(f"{subject} seem to have their columns in another order than {classes}.")
    matrix[~labelled] = np.nan
    return matrix / matrix.sum(axis=1, keepdims=True)


def _sorted_columns(matrix: np.ndarray, codes: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class's column. scikit-learn sorts 2 before 10 but "10" before "2", and cells do not tell."""
    by_value, as_text = np.arange(len(classes)), np.argsort(np.argsort(classes))
    centred = matrix - matrix.mean(axis=0)
    return max(by_value, as_text, key=lambda order: centred[np.arange(len(codes)), order[codes]].sum())


def _columns_look_swapped(matrix: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the given labels get clearly more probability with the columns in some other order."""
    centred = matrix - matrix.mean(axis=0)
    best = linear_sum_assignment(np.eye(matrix.shape[1])[codes].T @ centred, maximize=True)[1]
    rows = np.arange(len(codes))
    gains = centred[rows, best[codes]] - centred[rows, codes]
    return bool(gains.sum() > SWAP_EVIDENCE * np.sqrt(gains @ gains) + 1e-9)
