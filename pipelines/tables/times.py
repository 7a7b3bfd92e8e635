"""When each of a subject's repeated measurements was taken."""

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.tables.table import Table

DATE_FORMATS = ("ISO8601", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d %B %Y")


def read_times(table: Table, name: str) -> np.ndarray:
    """Numbers as they are and dates in days. Words such as "before" and "after" follow the rows' order."""
    column = table.column(name)
    if column.kind not in ("number", "date"):
        return np.arange(len(table), dtype=float)
    times = column.numbers if column.kind == "number" else read_days(table, name)
    if (unknown := np.isnan(times)).any():
        raise InputError(f"Column {name!r} has no time on {table.place(int(unknown.argmax()))}. Fill it in.")
    return times


def read_days(table: Table, name: str) -> np.ndarray:
    text = table.text(name).str.strip()
    readings = [pd.to_datetime(text, format=form, errors="coerce", utc=True) for form in DATE_FORMATS]
    best = max(readings, key=pd.Series.count)
    if not best.count() or any(
        other.count() == best.count() and not other.equals(best) for other in readings
    ):
        raise InputError(f"The dates in column {name!r} are unclear. Write them year first, like 2024-03-01.")
    return ((best - best.min()) / pd.Timedelta(days=1)).to_numpy(float)
