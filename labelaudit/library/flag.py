"""`labelaudit.flag`: a table in, a ranking of its labels out."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from labelaudit.library.contents import Location, asked_contents
from labelaudit.library.tables import (
    Probabilities,
    Sensor,
    TableSource,
    audit_settings,
    load,
    tell,
    with_index,
)
from pipelines.audit.judgement import flag_labels
from pipelines.audit.lines import EARLIER, earlier_marks, flag_lines
from pipelines.audit.runner import cross_validate
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import AuditSettings, Effort
from pipelines.progress import Progress, silent


class AuditWarning(UserWarning):
    """A reason to doubt the flags, such as a model that does no better than chance."""


def flag(
    table: TableSource,
    *,
    label: str | Sequence[str],
    method: str = AuditSettings.method,
    seed: int = 0,
    classifier: Any = AuditSettings.classifier,
    probabilities: Probabilities = None,
    controls: int | None = Effort.controls,
    budget: int | None = Effort.budget,
    sensor: Sensor = None,
    images: Location | None = None,
    text_model: Location | None = None,
    image_model: Location | None = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Rank the labels of a DataFrame or file by the chance that they are wrong.

    >>> lines = labelaudit.flag(frame, label="diagnosis", id="patient")  # doctest: +SKIP
    >>> lines.query("flagged == 1").sort_values("suspicion", ascending=False)  # doctest: +SKIP

    Parameters
    ----------
    label : the column, or columns, of given labels. Each is audited on its own.
    method : "tuned", or "paper" for the posture study's recipe.
    classifier : "gp", "logistic", or any scikit-learn classifier with `predict_proba`. It is cloned
        for each fold and receives an imputed, scaled, one-hot matrix.
    probabilities : your own held-out class probabilities, used in place of any training. Either
        names of the table's columns (`["p_cat", "p2=dog"]`), or one line a table row, by position.
        An array's columns are the classes in sorted order, as
        `cross_val_predict` gives them; a DataFrame's are matched by class name. For several label
        columns, a dict of these by column name.
    controls : this many unflagged rows are drawn, to be rechecked among the flags.
    budget : flag at most this many rows, the most suspicious.
    sensor : whether rows are sensor windows, or an `EncoderSettings`. By default the columns tell.
    images : a zip of images that are named after the row id, to learn from.
    text_model, image_model : a pretrained model's folder or name on Hugging Face. Needs the extra `models`.
    dictionary : REDCap's data dictionary, as a file or DataFrame. Classes are then given in its words.
    options : column roles (`id`, `group`, `text`, `ignore`, `keep`, ...) and how to read a file.
        With `split`, only the test rows of that column are audited.

    Returns
    -------
    One line for each row and label column, in table order: `row` (from 1), the id if given,
    `label_column`, `given_label`, `suggested_label`, `suspicion`, `flagged`, `fold`, `control` and
    `inclusion_probability`. Lines have the index of their row in a DataFrame. Labels are text. A row
    that is not audited has no suspicion, and only cross-validation has folds. In a traced table, the
    rows that are decided already are neither flagged nor drawn, and have 1 in `answered_earlier`.

    Raises `InputError` for a table that cannot be audited, and warns with `AuditWarning`.
    """
    effort = Effort(budget, controls or 0)
    contents = asked_contents(images, text_model, image_model)
    data, kind = load(
        table,
        contents=contents,
        progress=progress,
        label=label,
        sensor=sensor,
        method=method,
        audits=True,
        probabilities=probabilities,
        **options,
    )
    settings = audit_settings(data, kind, method, seed, classifier)
    folds, outputs = zip(*cross_validate(data, settings, progress=progress), strict=True)
    flags = [
        flag_labels(data, one, folds[n], outputs[n]["plain"], settings) for n, one in enumerate(data.labels)
    ]
    tell((warning for each in flags for warning in each.warnings), options, AuditWarning)
    selection = select_rows(data.labels, flags, effort, seed, data.settled)
    marks = [] if data.settled is None else [{EARLIER: earlier_marks(one, selection)} for one in data.labels]
    return with_index(flag_lines(data, folds, flags, selection, marks), table)
