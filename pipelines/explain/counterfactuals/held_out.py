"""Counterfactuals for a table's own rows, each from the model of the fold that held it out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pipelines.audit.settings import FOLDS, AuditSettings
from pipelines.audit.training import fit_predictor
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.models.predictor import Predictor
from pipelines.progress import Progress, silent

ROWS_PER_REPORT = 500


def fit_folds(
    data: LabelledData,
    label: LabelColumn,
    folds: np.ndarray,
    settings: AuditSettings,
    progress: Progress = silent,
) -> list[Predictor]:
    """The very models that the audit trained."""
    predictors = []
    for fold in range(FOLDS):
        progress(fold / FOLDS, f"training the model of fold {fold + 1} of {FOLDS}")
        others = replace(label, codes=np.where(folds == fold, NO_LABEL, label.codes))
        predictors.append(fit_final(data, others, settings))
    return predictors


def fit_final(data: LabelledData, label: LabelColumn, settings: AuditSettings) -> Predictor:
    """The model for new subjects: trained on every labelled row."""
    return fit_predictor(data.features, label.codes, len(label.classes), settings, data.groups, label.ranks)


def model_of_rows(folds: np.ndarray) -> np.ndarray:
    """No model was trained on a row without a label, so the first one serves it."""
    return np.maximum(folds, 0)


def predict_held_out(predictors: Sequence[Predictor], folds: np.ndarray, points: np.ndarray) -> np.ndarray:
    probabilities = np.empty((len(points), len(predictors[0].trained_classes)))
    for fold, predictor in enumerate(predictors):
        rows = model_of_rows(folds) == fold
        probabilities[rows] = predictor.predict_matrix(points[rows])
    return probabilities


def search_held_out(
    search: Search,
    predictors: Sequence[Predictor],
    folds: np.ndarray,
    points: np.ndarray,
    rows: np.ndarray,
    progress: Progress = silent,
) -> dict[int, Found]:
    """By table row, in table order."""
    found: dict[int, Found] = {}
    for fold, batch in _batches(rows, model_of_rows(folds)):
        found |= zip(batch.tolist(), search.run(predictors[fold].predict_matrix, points[batch]), strict=True)
        progress(len(found) / len(rows), f"counterfactuals for {len(found):,} of {len(rows):,} subjects")
    return dict(sorted(found.items()))


def _batches(rows: np.ndarray, folds: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    for fold in range(FOLDS):
        held_out = rows[folds[rows] == fold]
        for start in range(0, len(held_out), ROWS_PER_REPORT):
            yield fold, held_out[start : start + ROWS_PER_REPORT]
