"""Can I trust this explanation? LIME beside SHAP, for one label column of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from labelaudit.library.tables import (
    Keywords,
    Sensor,
    TableSource,
    load,
    load_corrected,
    open_table,
    refuse_contents,
)
from pipelines.errors import InputError
from pipelines.explain.importance.design import make_designs
from pipelines.explain.importance.local import check_row, explain_row
from pipelines.explain.importance.runner import run_steps
from pipelines.explain.importance.settings import CLASSIFIERS, StudySettings
from pipelines.explain.importance.split import hold_out
from pipelines.explain.importance.study import Study
from pipelines.inputs.kind import InputKind
from pipelines.labelled import LabelledData
from pipelines.progress import Progress, silent
from pipelines.tables.dictionary.record import display_names


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Study):
    rows: dict[int, pd.DataFrame]  # the local explanations that were asked for, by row
    display_names: dict[str, str]  # from a data dictionary; the DataFrames have the columns' own names


def explain(
    table: TableSource,
    *,
    label: str | Sequence[str],
    classifiers: str | Sequence[str] = tuple(CLASSIFIERS),
    corrected: TableSource | None = None,
    rows: Sequence[int] = (),
    explained_rows: int = StudySettings.explained_rows,
    removal_steps: int = StudySettings.removal_steps,
    scale: str = StudySettings.scale,
    sensor: Sensor = None,
    seed: int = 0,
    cores: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Explanation:
    """Train each classifier, explain its held-out predictions by both methods, and compare them.

    The result has the DataFrames `agreement`, `importance`, `removal`, `consensus` and `local`, and
    `moved` if a `corrected` table is given. A column that says "train" or "test" is the `split`.
    `rows`, counted from 1, get a closer local explanation. See docs/explanations.md.
    """
    names = (classifiers,) if isinstance(classifiers, str) else tuple(classifiers)
    opened = open_table(table, **options)
    data, kind = load_one_label(opened, sensor, {"label": label, **options})
    settings = StudySettings(names, seed, explained_rows, removal_steps, scale, kind)
    given = data.labels[0]
    for row in rows:
        check_row(row, len(given.codes))
    codes = None if corrected is None else load_corrected(corrected, data, **options)[given.name]
    held_out = hold_out(data, given, settings, data.parts)
    designs = make_designs(data, given, codes, held_out, settings)
    outputs = run_steps(settings.steps(list(designs)), designs, settings, cores, progress)
    local = {row: explain_row(data, given, codes, held_out, settings, row) for row in rows}
    return Explanation(designs, outputs, local, display_names(opened.dictionary.displays))


def load_one_label(table: TableSource, sensor: Sensor, options: Keywords) -> tuple[LabelledData, InputKind]:
    data, kind = load(table, sensor=sensor, **options)
    refuse_contents(data, lambda texts: texts.no_importance)
    if len(data.labels) > 1:
        raise InputError("Name one label column, and leave the others out.", "ignore")
    return data, kind
