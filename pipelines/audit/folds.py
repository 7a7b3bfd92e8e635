"""Which rows are held out together."""

import numpy as np
import pandas as pd

from pipelines.audit.methods import Method, method_of
from pipelines.audit.settings import FOLDS, AuditSettings, check_class_sizes, check_subject_count
from pipelines.errors import InputError
from pipelines.labelled import NO_FOLD, NO_LABEL, TRAINING_ONLY, LabelColumn, LabelledData
from pipelines.models.identical import join_identical
from pipelines.models.splits import split_units


def assign_folds(data: LabelledData, label: LabelColumn, settings: AuditSettings) -> np.ndarray:
    """Each row's fold, from 0, or NO_FOLD without a label. Refuses a table that cannot be audited.

    The test rows of a split, and the rows that the user's own model has scored, are a single fold.
    """
    labelled = label.codes != NO_LABEL
    if data.probabilities:
        return np.where(labelled, 0, NO_FOLD)
    if label.aside is not None:
        return np.select([labelled, _training_rows(data, label, settings)], [0, TRAINING_ONLY], NO_FOLD)
    codes = label.codes[labelled]
    counts = np.bincount(codes, minlength=len(label.classes))
    check_class_sizes(label.name, counts)
    method = method_of(settings)
    method.check_size(counts - counts // FOLDS)
    if data.groups is not None:
        check_subject_count(label.name, len(np.unique(data.groups[labelled])))
    folds = np.full(len(labelled), NO_FOLD)
    folds[labelled] = split_rows(codes, units_of(data, method, labelled), settings.seed)
    return folds


def _training_rows(data: LabelledData, label: LabelColumn, settings: AuditSettings) -> np.ndarray:
    """Without those of a test row's subject, and its copies: they would vouch for its label."""
    assert data.parts is not None
    method, test = method_of(settings), (data.parts == "test").to_numpy()
    marked = (data.parts == "train").to_numpy() & (label.all_codes != NO_LABEL)
    # Where most rows have a twin, twins are common answers and not copies.
    for units in (units_of(data, method, np.ones_like(test)), data.groups):
        train = marked if units is None else marked & ~np.isin(units, units[test])
        if 2 * train.sum() >= marked.sum():
            break
    else:
        raise InputError(
            f"Most training rows of {data.parts.name!r} share a subject with a test row, or are near-copies "
            "of one. Split by subject, audit the whole table, or do without subjects.",
            "group",
        )
    counts = np.bincount(label.all_codes[train])
    if np.count_nonzero(counts >= FOLDS) < 2:
        raise InputError(
            f"The training rows of {data.parts.name!r} need at least two classes of {FOLDS} or more rows "
            f"each in {label.name!r}. Add rows, or audit the whole table.",
            "split",
        )
    method.check_size(counts)
    return train


def units_of(data: LabelledData, method: Method, rows: np.ndarray) -> np.ndarray | None:
    """Which of these rows are held out together."""
    groups = None if data.groups is None else data.groups[rows]
    if data.copies is None:
        return method.units(data.features[rows], groups)
    return join_identical(groups, data.copies[rows], FOLDS)


def split_rows(codes: np.ndarray, units: np.ndarray | None, seed: int) -> np.ndarray:
    """Stratified folds. Without units they are those of scikit-learn's shuffled StratifiedKFold."""
    if units is not None:
        return split_units(codes, units, FOLDS, np.random.default_rng(seed))
    # Written out because scikit-learn warns about, or refuses, classes with fewer rows than folds.
    by_appearance = pd.factorize(codes)[0]
    ordered = np.sort(by_appearance)
    dealt = np.arange(len(codes)) % FOLDS
    random = np.random.RandomState(seed)
    folds = np.empty(len(codes), int)
    for code in range(ordered[-1] + 1):
        folds[by_appearance == code] = random.permutation(np.sort(dealt[ordered == code]))
    return folds
