"""One fold's training, which is a worker's unit of work, and the same model for any other rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from pipelines.audit.content_training import ContentFold
from pipelines.audit.disputes import undisputed_rows
from pipelines.audit.methods import method_of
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
    inspect: Callable[[Predictor], dict[str, np.ndarray]] | None = None,
) -> dict[str, np.ndarray]:
    """Held-out class probabilities of the fold's rows, in table order.

    "probabilities" are the classifier's. Any other entry is a companion model's, trained only `for_flags`,
    or is what `inspect` makes of the plain model of numbers and categories.
    """
    train, test, method = (folds != fold) & (folds != NO_FOLD), folds == fold, method_of(settings)
    with single_threaded():
        features = data.features
        if encoder := settings.input.fit(features[train]):
            features = encoder.transform(features)
        rows = TrainingRows.of(features, label.all_codes, len(label.classes), data.groups, train, label.ranks)
        held_out = rows.columns.to_matrix(features[test])
        if data.contents:
            fold_rows = ContentFold(data, method, rows, np.flatnonzero(train), np.flatnonzero(test), held_out)
            return fold_rows.confident() if training == "confident" else fold_rows.plain(for_flags)
        if training == "confident":
            kept, plain = undisputed_rows(rows, method)
            return {"probabilities": method.fit(rows.take(kept), like=plain).predict_matrix(held_out)}
        predictor = method.fit(rows)
        companions = method.companions(rows, held_out, predictor) if for_flags else {}
        return (
            {"probabilities": predictor.predict_matrix(held_out)}
            | companions
            | (inspect(predictor) if inspect else {})
        )


def fit_predictor(
    features: pd.DataFrame,
    codes: np.ndarray,
    n_classes: int,
    settings: AuditSettings,
    groups: np.ndarray | None = None,
    ranks: np.ndarray | None = None,
) -> Predictor:
    """The model that a fold would train on these rows. Rows without a label are left out."""
    labelled = codes != NO_LABEL
    if len(np.unique(codes[labelled])) < 2:
        raise InputError("A model needs labelled rows of at least two classes.")
    with single_threaded():
        encoder = settings.input.fit(features[labelled])
        encoded = encoder.transform(features) if encoder else features
        predictor = method_of(settings).fit(
            TrainingRows.of(encoded, codes, n_classes, groups, labelled, ranks)
        )
    return replace(predictor, columns=Columns.of(features), encoder=encoder)
