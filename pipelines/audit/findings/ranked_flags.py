"""The flags, most suspicious first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.audit.checks import conflicting_partners
from pipelines.audit.flags import Flags
from pipelines.labelled import LabelledData
from pipelines.sections import Listing, Section

SHOWN = 100
ID_PART = "id_"  # before the name of each column, where the id has several


def ranked_flags(data: LabelledData, flags: Sequence[Flags], earlier: np.ndarray) -> pd.DataFrame:
    """`flags` has an entry for each label column. Rows settled in an earlier round are left out."""
    by_column, parts = [], data.id_parts if len(data.id_parts) > 1 else []
    for label, each in zip(data.labels, flags, strict=True):
        rows, classes = np.flatnonzero(each.flagged & ~earlier), np.array(label.classes, object)
        columns = {
            "row": rows + 1,
            **({} if data.ids is None else {"id": data.ids.iloc[rows].to_numpy()}),
            **{f"{ID_PART}{ids.name}": ids.iloc[rows].to_numpy() for ids in parts},
            "label_column": label.name,
            "given_label": classes[label.codes[rows]],
            "suggested_label": classes[each.suggested[rows]],
            "suspicion": each.suspicion[rows],
        }
        if (
            data.copies is not None
            and (partners := conflicting_partners(data, label)[rows]).max(initial=-1) >= 0
        ):
            columns["conflicting_row"] = np.where(partners < 0, "", (partners + 1).astype(str))
        by_column.append(pd.DataFrame(columns))
    return (
        pd.concat(by_column)
        .fillna({"conflicting_row": ""})
        .sort_values("suspicion", ascending=False, kind="stable")
    )


def ranked_flags_section(ranked: pd.DataFrame) -> Section:
    if ranked.empty:
        return Section("Ranked flags", ["No label was flagged."])
    shown = ranked.head(SHOWN).assign(suspicion=lambda top: top["suspicion"].map("{:.0%}".format))
    shown = shown.loc[:, ~shown.columns.str.startswith(ID_PART)]
    shown.columns = shown.columns.str.replace("_", " ").str.capitalize()
    title = "Every flag" if len(ranked) <= SHOWN else f"The first {SHOWN} of {len(ranked):,} flags"
    caption = (
        "Row 1 is the first data row. A flag is a reason to look again, not a verdict. "
        "Keep this list from the experts. The download has every flag."
    )
    return Section("Ranked flags", [Listing("flags", title, shown, caption, data=ranked)])
