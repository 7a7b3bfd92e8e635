"""LIME beside SHAP for one row, by the very classifiers of a study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.explain.importance.classifiers import Classifier
from pipelines.explain.importance.design import make_designs
from pipelines.explain.importance.settings import CLASSIFIERS, METHODS, StudySettings
from pipelines.explain.importance.split import Split
from pipelines.explain.importance.steps import EXPLAINERS
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.models.threads import single_threaded
from pipelines.progress import Progress, silent

EFFORT = 4  # a single row has no others to average its sampling error out


def check_row(row: int, rows: int) -> None:
    if not 1 <= row <= rows:
        raise InputError(f"There is no row {row}: the table's rows are numbered from 1 to {rows:,}.")


def explain_row(
    data: LabelledData,
    given: LabelColumn,
    corrected: np.ndarray | None,
    split: Split,
    settings: StudySettings,
    row: int,
    progress: Progress = silent,
) -> pd.DataFrame:
    """One line for each classifier and feature. `row` counts from 1."""
    check_row(row, len(given.codes))
    alone = np.array([row - 1])
    designs = make_designs(data, given, corrected, replace(split, test=alone, explained=alone), settings)
    design = list(designs.values())[-1]
    cells = data.features.iloc[row - 1]
    values = [
        _shown(cells.get(name, f"{number:.3g}"))
        for name, number in zip(design.features, design.test[0], strict=True)
    ]
    code = (given.codes if corrected is None else corrected)[row - 1]
    frames: list[pd.DataFrame] = []
    with single_threaded():
        for name in dict.fromkeys(settings.classifiers):
            progress(len(frames) / len(settings.classifiers), CLASSIFIERS[name])
            classifier = Classifier(name, design, settings.seed)
            target = classifier.predict(design.test)
            task = (classifier, design, design.test, target, settings.seed, EFFORT)
            columns = {
                "classifier": name,
                "row": row,
                "id": None if data.ids is None else data.ids.iloc[row - 1],
                "label": None if code == NO_LABEL else given.classes[code],
                "trained_on": row - 1 in split.train,
                "predicted": design.classes[target[0]],
                "probability": classifier.probabilities(design.test)[0, target[0]],
                "feature": design.features,
                "value": values,
            }
            frames.append(
                pd.DataFrame(columns | {method: EXPLAINERS[method](*task)[0] for method in METHODS})
            )
    return pd.concat(frames, ignore_index=True)


def _shown(value: object) -> str:
    if pd.isna(value):
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
