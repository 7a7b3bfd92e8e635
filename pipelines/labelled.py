"""A table once its column roles are known: the input of every audit and explanation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.row_ids import join_ids

NO_LABEL = NO_FOLD = OFF_SCALE = -1
TRAINING_ONLY = -2  # in place of a fold


@dataclass(frozen=True, eq=False)
class LabelColumn:
    name: str
    classes: tuple[str, ...]  # sorted (by value if all are numbers), in the file's own spelling
    codes: np.ndarray  # one index into `classes` a row, or NO_LABEL
    positive: int | None = None  # set exactly when the file has two classes
    aside: np.ndarray | None = None  # the codes of labelled rows that the audit leaves out, else NO_LABEL
    # Of an ordered label, the codes from lowest to highest. Classes such as "unknown" are not among them.
    order: tuple[int, ...] | None = None
    scale: tuple[str, ...] = ()  # the names in that order, with any grades that are no class
    choices: tuple[str, ...] = ()  # of a data dictionary, in its order, with those that no row has

    @property
    def positive_class(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def all_codes(self) -> np.ndarray:
        return self.codes if self.aside is None else np.maximum(self.codes, self.aside)

    @property
    def ranks(self) -> np.ndarray:
        """Each class's place on the scale, from 0, or OFF_SCALE. Their differences count grades."""
        ranks = np.full(len(self.classes), OFF_SCALE)
        for place, code in enumerate(self.order or ()):
            ranks[code] = self.scale.index(self.classes[code]) if self.scale else place
        return ranks

    @property
    def below(self) -> np.ndarray:
        """For each pair of classes, whether both are grades and the first is the lower."""
        ranks = self.ranks
        return (ranks[:, None] != OFF_SCALE) & (ranks[:, None] < ranks)

    @property
    def listing(self) -> list[int]:
        """All codes, in the order in which people see the classes."""
        listed = [self.classes.index(name) for name in self.choices if name in self.classes]
        return list(dict.fromkeys([*(self.order or ()), *listed, *range(len(self.classes))]))

    def without(self, rows: np.ndarray) -> "LabelColumn":
        """To an audit these rows then have no label: they are never flagged, drawn or scored."""
        codes = np.where(rows, NO_LABEL, self.codes)
        return replace(self, codes=codes, aside=np.where(codes == NO_LABEL, self.all_codes, NO_LABEL))


@dataclass(frozen=True, eq=False)
class Contents:
    """The features that are no numbers or categories."""

    texts: pd.DataFrame
    vectors: tuple[np.ndarray, ...] = ()  # each rows x dimensions, and zero where a row has nothing

    @property
    def lacking(self) -> np.ndarray:
        """The rows that have none of them."""
        having = [(texts.str.strip() != "").to_numpy() for _, texts in self.texts.items()]
        return ~np.any([*having, *(vectors.any(axis=1) for vectors in self.vectors)], axis=0)


@dataclass(frozen=True, eq=False)
class LabelledData:
    """Every array has one entry for each data row of the table, in table order."""

    features: pd.DataFrame  # float64 or category columns, NaN where missing, RangeIndex
    labels: tuple[LabelColumn, ...]
    id_columns: pd.DataFrame | None = None  # text
    groups: np.ndarray | None = None  # integer code of the row's subject, or of its set of near-copies
    raters: pd.Series | None = None  # text: who gave the original label
    parts: pd.Series | None = None  # "train", "validation", "test" or empty; named after its column
    probabilities: tuple[np.ndarray, ...] = ()  # of the user's own model, for each label column
    cautions: tuple[str, ...] = ()  # about those probabilities
    contents: Contents | None = None
    settled: np.ndarray | None = None  # of a traced table: the rows that an earlier audit has finished with
    copies: np.ndarray | None = None  # with contents: a number for each row, shared by near-duplicates

    @cached_property
    def ids(self) -> pd.Series | None:
        """One text a row."""
        return None if self.id_columns is None else join_ids(self.id_columns)

    @property
    def id_parts(self) -> list[pd.Series]:
        """The columns that a result carries."""
        return [] if self.id_columns is None else [column for _, column in self.id_columns.items()]

    def label(self, name: str) -> LabelColumn:
        for label in self.labels:
            if label.name == name:
                return label
        raise InputError(f"{name!r} is not a label column.")
