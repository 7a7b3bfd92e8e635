"""One fold's training, which is a worker's unit of work, and the same model for any other rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pipelines.audit.confident import cleanlab_issues
from pipelines.audit.folds import split_rows
from pipelines.audit.methods import Method, method_of
from pipelines.audit.settings import AuditSettings
from pipelines.errors import InputError
from pipelines.labelled import NO_FOLD, NO_LABEL, LabelColumn, LabelledData
from pipelines.models.columns import Columns
from pipelines.models.predictor import Predictor
from pipelines.models.rows import TrainingRows
from pipelines.models.threads import single_threaded


def train_fold(
    data: LabelledData,
    label: LabelColumn,
    folds: np.ndarray,
    fold: int,
    settings: AuditSettings,
    training: str = "plain",
    *,
    for_flags: bool = True,
) -> dict[str, np.ndarray]:
    """Held-out class probabilities of the fold's rows, in table order.

    "probabilities" are the classifier's. Any other entry is a companion model's, trained only `for_flags`.
    """
    train, test, method = (folds != fold) & (folds != NO_FOLD), folds == fold, method_of(settings)
    with single_threaded():
        features = data.features
        if encoder := settings.input.fit(features[train]):
            features = encoder.transform(features)
        rows = TrainingRows.of(features, label.all_codes, len(label.classes), data.groups, train)
        held_out = rows.columns.to_matrix(features[test])
        if training == "confident":
            return {"probabilities": _fit_confident(rows, method).predict_matrix(held_out)}
        predictor = method.fit(rows)
        companions = method.companions(rows, held_out, predictor) if for_flags else {}
        return {"probabilities": predictor.predict_matrix(held_out)} | companions


def fit_predictor(
    features: pd.DataFrame,
    codes: np.ndarray,
    n_classes: int,
    settings: AuditSettings,
    groups: np.ndarray | None = None,
) -> Predictor:
    """The model that a fold would train on these rows. Rows without a label are left out."""
    labelled = codes != NO_LABEL
    if len(np.unique(codes[labelled])) < 2:
        raise InputError("A model needs labelled rows of at least two classes.")
    with single_threaded():
        encoder = settings.input.fit(features[labelled])
        encoded = encoder.transform(features) if encoder else features
        predictor = method_of(settings).fit(TrainingRows.of(encoded, codes, n_classes, groups, labelled))
    return replace(predictor, columns=Columns.of(features), encoder=encoder)


def _fit_confident(rows: TrainingRows, method: Method) -> Predictor:
    """Confident learning: drop the training rows that cleanlab disputes in an inner cross-validation."""
    # Sharing plain training's kernel is quicker, and leaves the dropped rows as the only difference.
    plain = method.fit(rows) if method.shares_kernel else None
    units = method.units(pd.DataFrame(rows.matrix, copy=False), rows.groups)
    inner = split_rows(rows.codes, units, method.settings.seed)
    probabilities = np.empty((len(inner), rows.n_classes))
    for fold in np.unique(inner):
        predictor = method.fit(rows.take(inner != fold), like=plain)
        probabilities[inner == fold] = predictor.predict_matrix(rows.matrix[inner == fold])
    return method.fit(rows.take(~cleanlab_issues(rows.codes, probabilities)), like=plain)
