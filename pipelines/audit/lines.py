"""An audit's flags and selection as the lines of a table: the result of `flag`, and a run's download."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.audit.flags import Flags
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_FOLD, LabelledData


def flag_lines(
    data: LabelledData, folds: Sequence[np.ndarray], flags: Sequence[Flags], selection: Selection
) -> pd.DataFrame:
    """One line for each row and label column, in table order."""
    parts = []
    for label, fold, each, flagged in zip(data.labels, folds, flags, selection.flagged, strict=True):
        classes = pd.array(label.classes, dtype="str")
        columns = {
            "row": np.arange(1, len(fold) + 1),
            "label_column": label.name,
            "given_label": classes.take(label.codes, allow_fill=True),
            "suggested_label": classes.take(each.suggested, allow_fill=True),
            "suspicion": each.suspicion,
            "flagged": flagged.astype(int),
            "fold": pd.arrays.IntegerArray(fold + 1, fold == NO_FOLD),
            "control": selection.control.astype(int),
            "inclusion_probability": selection.inclusion_probability,
        }
        parts.append(pd.DataFrame(columns))
        if data.ids is not None:
            parts[-1].insert(
                1, f"id_{data.ids.name}" if data.ids.name in columns else data.ids.name, data.ids
            )
    return parts[0] if len(parts) == 1 else pd.concat(parts).sort_index(kind="stable", ignore_index=True)
