"""`labelaudit.predict`: train on one table, score the rows of another."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from labelaudit.library.tables import (
    Sensor,
    TableSource,
    load,
    load_new_rows,
    open_table,
    refuse_contents,
    with_index,
)
from pipelines.audit.settings import AuditSettings
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.held_out import fit_final
from pipelines.explain.counterfactuals.lines import prediction_lines
from pipelines.progress import Progress, silent


def predict(
    table: TableSource,
    new: TableSource,
    *,
    label: str | Sequence[str],
    method: str = AuditSettings.method,
    seed: int = 0,
    classifier: Any = AuditSettings.classifier,
    sensor: Sensor = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Score `new` rows with a model trained on all of `table`, which should hold the corrected labels.

    >>> labelaudit.predict(corrected, visits, label="hyperlordosis", id="subject")  # doctest: +SKIP

    `new` needs the table's features, in any order. `sensor` and `options` are those of `labelaudit.flag`.

    Returns
    -------
    One line for each new row and label column: `row` (from 1), the id if `new` has it, `label_column`,
    `predicted_label`, its `probability`, `probability_CLASS` for each class, the number of `missing`
    features, and `outside_range`, the features with a value beyond any in `table`.
    """
    opened = open_table(table, **options)
    data, kind = load(opened, label=label, sensor=sensor, method=method, **options)
    settings = AuditSettings(method, seed, classifier, kind)
    refuse_contents(data, lambda texts: "New rows are scored from numbers and categories, and not from text.")
    rows = load_new_rows(new, data, opened.dictionary.displays, **options)
    lines = []
    for position, column in enumerate(data.labels):
        progress(position / len(data.labels), f"{column.name}: training on all rows")
        cohort = Cohort.of(data, column, seed)
        points = cohort.space.columns.to_matrix(rows.features)
        probabilities = fit_final(data, column, settings).predict_matrix(points)
        lines.append(prediction_lines(cohort, points, probabilities, rows.id_parts))
    return with_index(pd.concat(lines).sort_values("row", kind="stable", ignore_index=True), new)
