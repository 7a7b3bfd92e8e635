"""The rows that a model is trained on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pipelines.models.columns import Columns


@dataclass(frozen=True, eq=False)
class TrainingRows:
    columns: Columns
    matrix: np.ndarray
    codes: np.ndarray
    n_classes: int
    groups: np.ndarray | None = None
    ranks: np.ndarray | None = None  # of ordered classes, as in `LabelColumn`

    @classmethod
    def of(
        cls,
        features: pd.DataFrame,
        codes: np.ndarray,
        n_classes: int,
        groups: np.ndarray | None,
        rows: np.ndarray,
        ranks: np.ndarray | None = None,
    ) -> "TrainingRows":
        columns, groups = Columns.of(features), None if groups is None else groups[rows]
        return cls(columns, columns.to_matrix(features[rows]), codes[rows], n_classes, groups, ranks)

    def take(self, rows: np.ndarray) -> "TrainingRows":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, matrix=self.matrix[rows], codes=self.codes[rows], groups=groups)
