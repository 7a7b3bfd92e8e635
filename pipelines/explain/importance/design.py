"""The rows and the numeric matrix that every classifier of a study is trained and explained on."""

import json
import re
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.explain.importance.settings import StudySettings
from pipelines.explain.importance.split import Split
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.tables.limits import FEW_CLASSES

MOST_FEATURES = 400
MOST_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Design:
    """Matrices have one column a feature: numbers with gaps filled, or category codes."""

    label: str
    classes: list[str]  # those with training rows come first, so that their codes have no gaps
    features: list[str]
    categories: list[int]  # how many each feature has; 0 for numbers
    notes: list[str]
    train: np.ndarray
    train_codes: np.ndarray
    train_groups: np.ndarray | None
    test: np.ndarray
    test_codes: np.ndarray
    test_rows: np.ndarray  # positions in the table
    explained: np.ndarray  # positions in `test`

    @property
    def trained_classes(self) -> int:
        return int(self.train_codes.max()) + 1

    def keeping(self, columns: np.ndarray) -> Self:
        return replace(
            self,
            features=[self.features[column] for column in columns],
            categories=[self.categories[column] for column in columns],
            train=self.train[:, columns],
            test=self.test[:, columns],
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        return arrays | {"rest": np.array(json.dumps({k: v for k, v in values.items() if k not in arrays}))}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(**json.loads(str(arrays["rest"])), **{k: v for k, v in arrays.items() if k != "rest"})


def make_designs(
    data: LabelledData,
    given: LabelColumn,
    corrected: np.ndarray | None,
    split: Split,
    settings: StudySettings,
) -> dict[str, Design]:
    """By label set. Both sets use the same rows, so that only the labels differ."""
    if len(given.classes) > FEW_CLASSES:
        raise InputError(
            f"A study explains each class, so it takes at most {FEW_CLASSES}, and {given.name!r} has "
            f"{len(given.classes)}. Group the classes."
        )
    designs = {"given": _make_design(data, given, split, settings)}
    if corrected is not None:
        codes = np.where(corrected == NO_LABEL, given.codes, corrected)
        design = _make_design(data, replace(given, codes=codes), split, settings)
        changed = [int((codes != given.codes)[rows].sum()) for rows in (split.train, split.test)]
        note = "The corrections changed {:,} training labels and {:,} held-out labels.".format(*changed)
        designs["corrected"] = replace(design, notes=[*design.notes, note])
    return designs


def _make_design(data: LabelledData, label: LabelColumn, split: Split, settings: StudySettings) -> Design:
    """Everything learned here (encoder, medians, categories) is learned from the training rows."""
    train, test = data.features.iloc[split.train], data.features.iloc[split.test]
    notes = list(split.notes)
    if encoder := settings.input.fit(train):
        train, test = encoder.transform(train), encoder.transform(test)
        notes.append(f"The features are encoded: {settings.input.describe()}.")
    if len(train.columns) > MOST_FEATURES:
        raise InputError(
            f"A study takes at most {MOST_FEATURES} features; this table has {len(train.columns)}."
        )
    columns = {name: _as_numbers(train[name], test[name]) for name in train.columns}
    if constant := [name for name, (seen, _, _) in columns.items() if np.ptp(seen) == 0]:
        notes.append(f"Left out, as they never vary in the training rows: {', '.join(constant)}.")
    features = [name for name in columns if name not in constant]
    if len(features) < 2:
        raise InputError("A study needs at least two features that vary in the training rows.")
    trained = np.unique(label.codes[split.train])
    if len(trained) < 2:
        raise InputError(f"The training rows hold only one class of {label.name!r}.")
    order = np.concatenate([trained, np.setdiff1d(np.arange(len(label.classes)), trained)])
    codes = np.argsort(order)
    train_columns, test_columns, categories = zip(*(columns[name] for name in features), strict=True)
    train_matrix, test_matrix = np.column_stack(train_columns), np.column_stack(test_columns)
    if settings.scale == "yes" or (settings.scale == "auto" and not _one_space(train[features])):
        numeric = np.equal(categories, 0)
        centre, spread = train_matrix.mean(axis=0) * numeric, np.where(numeric, train_matrix.std(axis=0), 1)
        train_matrix, test_matrix = (train_matrix - centre) / spread, (test_matrix - centre) / spread
        notes.append("Numbers were standardised.")
    else:
        notes.append("Numbers were taken as coordinates of one space, and not standardised.")
    return Design(
        label=label.name,
        classes=[label.classes[code] for code in order],
        features=features,
        categories=list(categories),
        notes=notes,
        train=train_matrix,
        train_codes=codes[label.codes[split.train]],
        train_groups=None if data.groups is None else data.groups[split.train],
        test=test_matrix,
        test_codes=codes[label.codes[split.test]],
        test_rows=split.test,
        explained=np.searchsorted(split.test, split.explained),
    )


def _as_numbers(train: pd.Series, test: pd.Series) -> tuple[np.ndarray, np.ndarray, int]:
    if not isinstance(train.dtype, pd.CategoricalDtype):
        middle = train.median() if train.notna().any() else 0.0
        return train.fillna(middle).to_numpy(float), test.fillna(middle).to_numpy(float), 0
    common = train.cat.codes.value_counts().index[:MOST_CATEGORIES].sort_values()  # missing is a category too
    seen, new = (common.get_indexer(column.cat.codes) % (len(common) + 1) for column in (train, test))
    return seen.astype(float), new.astype(float), len(common) + 1  # the last stands for all rarer ones


def _one_space(features: pd.DataFrame) -> bool:
    """Whether the columns look like an embedding (f0, f1, ... or PC1, PC2, ...), whose spreads have meaning.

    Any other table is standardised, or else its units would decide which features seem important.
    """
    stems = {re.sub(r"\d+$", "#", name) for name in features.columns}
    numbers = features.select_dtypes("number")
    if len(stems) > 1 or numbers.shape != features.shape:
        return False
    spreads = numbers.std()
    return bool((numbers.nunique() > len(numbers) / 2).all() and spreads.max() < 100 * spreads.min())
