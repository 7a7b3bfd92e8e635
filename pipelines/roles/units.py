"""Rows that are one case. A value that comes back only within them says nothing of the label."""

from collections.abc import Sequence

import numpy as np

from pipelines.models.near_copies import FINE, find_near_copies
from pipelines.tables.table import Table

FEWEST_SUBJECTS = 10
MOST_COMPARED = 40


def units_of(table: Table, group: str | None, features: Sequence[str], near_copies: bool) -> np.ndarray:
    """A number for each row, shared by those of a subject or, failing that, by copies."""
    rows = np.arange(len(table))
    if group and len(table.distinct(group).cells) >= FEWEST_SUBJECTS:
        named = (table.text(group).str.strip() != "").to_numpy()
        return np.where(named, len(table) + table.distinct(group).indices, rows)
    varied = [name for name in features if len(table.distinct(name).cells) >= FINE][:MOST_COMPARED]
    fine = [column.numbers for column in map(table.column, varied) if column.kind == "number"]
    if near_copies and (copies := find_near_copies(fine)):
        return copies.units()
    if len(fine) < 3:  # a code and its price are equal wherever the code is
        return rows
    return np.unique(np.nan_to_num(np.column_stack(fine)), axis=0, return_inverse=True)[1]
