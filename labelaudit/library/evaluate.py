"""Score the model against given and corrected labels, and estimate what a full review would show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from labelaudit.library.contents import Location, asked_contents
from labelaudit.library.reviews import load_reviews
from labelaudit.library.tables import (
    Keywords,
    Probabilities,
    Sensor,
    TableSource,
    audit_settings,
    load,
    load_corrected,
    tell,
)
from pipelines.audit.flags import join_folds
from pipelines.audit.runner import cross_validate
from pipelines.audit.scenarios import Scenarios, diagnostics_last, estimate_lines
from pipelines.audit.settings import OWN, TRAININGS, AuditSettings
from pipelines.errors import InputError
from pipelines.progress import Progress, silent
from pipelines.roles.order import with_offered


def evaluate(
    table: TableSource,
    *,
    label: str | Sequence[str],
    corrected: TableSource | None = None,
    flags: TableSource | None = None,
    extra_classes: Sequence[str] = (),
    method: str = AuditSettings.method,
    classifier: Any = AuditSettings.classifier,
    probabilities: Probabilities = None,
    seed: int = 0,
    sensor: Sensor = None,
    images: Location | None = None,
    text_model: Location | None = None,
    image_model: Location | None = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """The scores for each label column, training, set of test labels and fold.

    They are PRAUC, F1, MCC, accuracy, sensitivity, specificity and ROC AUC.
    `corrected` is the table with corrected labels. `flags` is the result of `flag`,
    whose flags and controls were reviewed. With both, lines with `test_labels` "estimated" give each
    metric as a review of every row would have, with a 95% interval in the `_low` and `_high` columns,
    and `wrong_left`, the number of unreviewed labels that such a review would change. Lines with
    "random" give the scores had the experts guessed. `positive` names the positive one of two classes.
    `extra_classes` are those that the experts could choose although the table lacks them.
    The other keywords are those of `flag`.
    """
    if flags is not None and corrected is None:
        raise InputError("The flags need the corrected labels of their review.", "corrected")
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
    # All input is checked before any training starts.
    extra = [extra_classes] if isinstance(extra_classes, str) else list(map(str, extra_classes))
    offered = replace(data, labels=tuple(with_offered(one, extra) for one in data.labels))
    corrections = {} if corrected is None else load_corrected(corrected, offered, **options)
    reviews = load_reviews(flags, offered, corrections)
    settings = audit_settings(data, kind, method, seed, classifier)
    tell(data.cautions, options)
    known = ["given"] + ["corrected"] * (corrected is not None) + ["random"] * (flags is not None)
    results = []
    trained = cross_validate(data, settings, TRAININGS, progress, for_flags=False)
    for review, (folds, outputs) in zip(reviews, trained, strict=True):
        held_out = {training: join_folds(folds, each) for training, each in outputs.items()}
        plain = held_out["plain"]
        scenarios = Scenarios(
            review, folds, {OWN: plain} if data.probabilities else held_out, plain, seed, data.groups
        )
        by_fold = scenarios.by_fold[scenarios.by_fold["test_labels"].isin(known)]
        lines = pd.concat([by_fold, *([] if flags is None else _estimated(scenarios, options))])
        lines.insert(0, "label_column", review.label.name)
        results.append(lines)
    scores = pd.concat(results, ignore_index=True)
    positive = {each.name: each.positive_class for each in data.labels}
    return diagnostics_last(scores.assign(positive=scores["label_column"].map(positive).astype("str")))


def _estimated(scenarios: Scenarios, options: Keywords) -> list[pd.DataFrame]:
    review, name = scenarios.review, scenarios.label.name
    if scenarios.full_review is None:
        tell([f"{name}: no estimate of a full review, because the flags have no controls."], options)
        return []
    if others := (review.unreviewed & (review.corrected != review.label.codes)).sum():
        left_out = f"{others:,} corrections of rows that are no flag or control"
        tell([f"{name}: the estimate leaves out {left_out}."], options)
    lines, left = estimate_lines(scenarios.estimates), scenarios.full_review.wrong_labels_left()
    return [lines.assign(wrong_left=left.value, wrong_left_low=left.low, wrong_left_high=left.high)]
