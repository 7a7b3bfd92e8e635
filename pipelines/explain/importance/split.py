"""Which rows a study trains on, tests on and explains."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import AuditSettings
from pipelines.errors import InputError
from pipelines.explain.importance.settings import StudySettings
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData

MOST_ROWS = 5000  # for training, and again for testing: a study trains each classifier about 50 times


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the table."""

    train: np.ndarray
    test: np.ndarray
    explained: np.ndarray  # some of `test`
    notes: list[str]


def hold_out(
    data: LabelledData,
    label: LabelColumn,
    settings: StudySettings,
    parts: pd.Series | None,
    for_choosing: bool = False,
) -> Split:
    """Hold out the rows that `parts` calls "test", or else the first fold of an audit.

    `for_choosing` holds out the "validation" rows or the second fold, and leaves the test rows unseen.
    """
    labelled = label.codes != NO_LABEL
    notes = []
    in_train = in_test = np.zeros(len(labelled), bool)
    if parts is not None:
        words = parts.to_numpy()
        part = "validation" if for_choosing and "validation" in words else "test"
        in_train, in_test = words == "train", words == part
        notes.append(f"The held-out rows are those marked {part} in the column {parts.name!r}.")
        if data.groups is not None and (seen := in_train & np.isin(data.groups, data.groups[in_test])).any():
            if 2 * seen.sum() > in_train.sum():
                notes = [f"The column {parts.name!r} was not used, as it cuts through subjects."]
                parts = None
            else:
                in_train = in_train & ~seen
                notes.append(f"Training left out {seen.sum():,} rows of subjects that have held-out rows.")
    if parts is None:
        folds = assign_folds(data, label, AuditSettings(seed=settings.seed))
        in_train, in_test = folds > int(for_choosing), folds == int(for_choosing)
        whole = ", with each subject on one side" if data.groups is not None else ""
        notes.append(f"About a fifth of the rows was held out{whole}.")
    train, test = np.flatnonzero(in_train & labelled), np.flatnonzero(in_test & labelled)
    if not len(train) or not len(test):
        raise InputError(f"The study needs both training and test rows with a value of {label.name!r}.")
    if max(len(train), len(test)) > MOST_ROWS:
        notes.append(f"Each side was sampled down to at most {MOST_ROWS:,} rows.")
    random = np.random.default_rng(settings.seed)
    train, test = (np.sort(random.permutation(rows)[:MOST_ROWS]) for rows in (train, test))
    # Equation 2 counts every class alike, so the explained rows are shared evenly between the classes.
    shuffled = random.permutation(test)
    turn = pd.Series(shuffled).groupby(label.codes[shuffled]).cumcount().to_numpy()
    return Split(
        train, test, np.sort(shuffled[np.argsort(turn, kind="stable")[: settings.explained_rows]]), notes
    )
