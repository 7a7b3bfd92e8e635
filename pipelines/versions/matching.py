"""Which row of one version is which of another."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.tables.spellings import matching_names
from pipelines.tables.table import Table
from pipelines.tables.values import read_ids
from pipelines.versions.cells import comparable
from pipelines.versions.record import GONE


@dataclass(frozen=True, eq=False)
class Match:
    old_ids: pd.Series
    new_ids: pd.Series
    rows: np.ndarray  # for each old row the new one, or GONE


def same_column(name: str, table: Table) -> str | None:
    """Its name there, which may differ in case or padding."""
    found = [name] if name in table.positions else matching_names(name, table.names)
    return found[0] if len(found) == 1 else None


def match_rows(old: Table, old_id: Sequence[str], new: Table, new_id: Sequence[str]) -> Match | None:
    """By the new table's id, which the old one need not have used. Else each goes by its own."""
    found = {name: there for name in new_id if (there := same_column(name, old))}
    kept = [here for name in old_id if (here := same_column(name, new))]
    for old_names, new_names in (list(found.values()), new_id), (old_id, new_id), (old_id, kept):
        if old_names and new_names:
            with suppress(InputError):
                return _match(old, old_names, new, new_names)
    return None


def _match(old: Table, old_names: Sequence[str], new: Table, new_names: Sequence[str]) -> Match:
    old_ids, new_ids = read_ids(old, old_names), read_ids(new, new_names)
    rows = pd.Index(new_ids).get_indexer(pd.Index(old_ids))
    gone, added = np.flatnonzero(rows < 0), np.setdiff1d(np.arange(len(new)), rows, assume_unique=True)
    if len(gone) and len(added) and len(old_names) == len(new_names):  # a spreadsheet makes 7 of 007
        before, after = _loose_ids(old, old_names, gone), _loose_ids(new, new_names, added)
        found = pd.Index(after).get_indexer(pd.Index(before))
        rows[before.index[found >= 0]] = after.index[found[found >= 0]]
    return Match(old_ids, new_ids, np.where(rows < 0, GONE, rows))


def _loose_ids(table: Table, names: Sequence[str], rows: np.ndarray) -> pd.Series:
    """By row, without any that are alike. Long numbers stay as typed, since floats would run together."""
    parts = []
    for name in names:
        typed = table.typed(name).take(rows).combine_chunks()
        parts.append(
            pc.if_else(pc.match_substring_regex(typed, r"[1-9]\d{15}"), typed, comparable(table, name, rows))
        )
    return pc.binary_join_element_wise(*parts, "\0").to_pandas().set_axis(rows).drop_duplicates(keep=False)
