"""An audit's flags and selection as the lines of a table: the result of `flag`, and a run's download."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pipelines.audit.checks import conflicting_partners
from pipelines.audit.flags import Flags
from pipelines.audit.metrics import for_classes
from pipelines.audit.review import Review
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData

EARLIER = "answered_earlier"


def flag_lines(
    data: LabelledData,
    folds: Sequence[np.ndarray],
    flags: Sequence[Flags],
    selection: Selection,
    further: Sequence[Mapping[str, Any]] = (),
) -> pd.DataFrame:
    """One line for each row and label column, in table order. `further` has more columns for each label."""
    parts: list[pd.DataFrame] = []
    for label, fold, each, flagged in zip(data.labels, folds, flags, selection.flagged, strict=True):
        classes = pd.array(label.classes, dtype="str")
        columns = {
            "row": np.arange(1, len(fold) + 1),
            "label_column": label.name,
            "given_label": classes.take(label.all_codes, allow_fill=True),
            "suggested_label": classes.take(each.suggested, allow_fill=True),
            "suspicion": each.suspicion,
            "flagged": flagged.astype(int),
            "fold": pd.arrays.IntegerArray(fold + 1, (fold < 0) | (fold.max() == 0)),
            "control": selection.control.astype(int),
            "inclusion_probability": selection.inclusion_probability,
        }
        if data.copies is not None:
            partners = conflicting_partners(data, label)
            columns["conflicting_row"] = pd.arrays.IntegerArray(partners + 1, partners < 0)
        columns |= further[len(parts)] if further else {}
        parts.append(pd.DataFrame(columns))
        for place, ids in enumerate(data.id_parts, 1):
            parts[-1].insert(place, f"id_{ids.name}" if ids.name in columns else ids.name, ids)
    return parts[0] if len(parts) == 1 else pd.concat(parts).sort_index(kind="stable", ignore_index=True)


def earlier_marks(label: LabelColumn, selection: Selection) -> np.ndarray:
    return (selection.earlier & (label.codes != NO_LABEL)).astype(int)


def scoring_columns(
    review: Review, probabilities: Mapping[str, np.ndarray], groups: np.ndarray | None
) -> dict[str, Any]:
    """What one label column's scores are computed from. `probabilities` are held out, by training."""
    label = review.label
    classes = pd.array(label.classes, dtype="str")
    columns = {
        "answered": (review.answered & review.labelled).astype(int),
        EARLIER: earlier_marks(label, review.selection),
        "corrected_label": classes.take(
            np.where(review.labelled, review.corrected, label.all_codes), allow_fill=True
        ),
        "positive": label.positive_class or "",
        **({} if groups is None else {"group": groups + 1}),
    }
    for training, held_out in probabilities.items():
        predicted = np.where(review.labelled, held_out.argmax(axis=1), NO_LABEL)
        columns[f"{training}_prediction"] = classes.take(predicted, allow_fill=True)
        by_class = zip(label.classes, for_classes(held_out, len(classes)).T, strict=True)
        columns |= {f"{training}_probability_{name}": values for name, values in by_class}
    return columns
