"""A table once its column roles are known: the input of every audit and explanation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import InputError

NO_LABEL = NO_FOLD = -1


@dataclass(frozen=True, eq=False)
class LabelColumn:
    name: str
    classes: tuple[str, ...]  # sorted (by value if all are numbers), in the file's own spelling
    codes: np.ndarray  # one index into `classes` a row, or NO_LABEL
    positive: int | None = None  # set exactly when the file has two classes

    @property
    def positive_class(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]


@dataclass(frozen=True, eq=False)
class LabelledData:
    """Every array has one entry for each data row of the table, in table order."""

    features: pd.DataFrame  # float64 or category columns, NaN where missing, RangeIndex
    labels: tuple[LabelColumn, ...]
    ids: pd.Series | None = None  # text; named after its column
    groups: np.ndarray | None = None  # integer code of the row's subject, or of its set of near-copies
    raters: pd.Series | None = None  # text: who gave the original label
    parts: pd.Series | None = None  # "train", "validation", "test" or empty; named after its column

    def label(self, name: str) -> LabelColumn:
        for label in self.labels:
            if label.name == name:
                return label
        raise InputError(f"{name!r} is not a label column.")
