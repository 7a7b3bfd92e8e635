"""Confident learning: drop the training rows that cleanlab disputes in an inner cross-validation."""

import numpy as np
import pandas as pd

from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.folds import split_rows
from pipelines.audit.methods import Method
from pipelines.models.predictor import Predictor
from pipelines.models.rows import TrainingRows


def undisputed_rows(rows: TrainingRows, method: Method) -> tuple[np.ndarray, Predictor | None]:
    """Which rows to keep, and a model that the next fit can be `like`."""
    # Sharing plain training's kernel is quicker, and leaves the dropped rows as the only difference.
    plain = method.fit(rows) if method.shares_kernel else None
    units = method.units(pd.DataFrame(rows.matrix, copy=False), rows.groups)
    inner = split_rows(rows.codes, units, method.settings.seed)
    probabilities = np.empty((len(inner), rows.n_classes))
    for fold in np.unique(inner):
        predictor = method.fit(rows.take(inner != fold), like=plain)
        probabilities[inner == fold] = predictor.predict_matrix(rows.matrix[inner == fold])
    return ~cleanlab_issues(rows.codes, probabilities), plain
