"""What is new, changed and gone since the version before."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.roles.trace_names import trace_names
from pipelines.tables.table import Table
from pipelines.versions.carrying import Carrying
from pipelines.versions.cells import comparable
from pipelines.versions.matching import Match, match_rows, same_column
from pipelines.versions.record import NOT_CARRIED, ChangedCell, Differences, RowChanges

EXAMPLES = 10


def compare(
    old: Table, old_id: Sequence[str], new: Table, new_id: Sequence[str], carrying: Carrying
) -> tuple[Differences, pd.DataFrame | None]:
    """With an id, also a line for each row that differs or has lost a decision."""
    traces = trace_names(old.names) | trace_names(new.names)
    names = {name: same_column(name, new) for name in old.names if name not in traces}
    shared = {name: there for name, there in names.items() if there}
    added = [name for name in new.names if name not in set(shared.values()) and name not in traces]
    dropped = [name for name in names if name not in shared]
    if (match := match_rows(old, old_id, new, new_id)) is None:
        return Differences(added, dropped, None), None
    origins = np.full(len(new), -1)  # for each new row the old one
    origins[match.rows[match.rows >= 0]] = np.flatnonzero(match.rows >= 0)
    cells = {
        there: rows
        for name, there in shared.items()
        if len(rows := _changed_rows(old, name, new, there, origins))
    }
    lines = _lines(match, origins, cells, carrying)
    ids = {state: lines["id"][lines["state"] == state] for state in ("new", "changed", "gone")}
    examples = [
        ChangedCell(match.new_ids[row], there, _cell(old, name, origins[row]), _cell(new, there, row))
        for name, there in shared.items()
        for row in cells.get(there, [])[: max(1, EXAMPLES // max(len(cells), 1))]
        if not new.about(there).is_identifier
    ]
    changes = RowChanges(
        new=len(ids["new"]),
        changed=len(ids["changed"]),
        gone=len(ids["gone"]),
        same=len(new) - len(ids["new"]) - len(ids["changed"]),
        cells=sorted(((name, len(each)) for name, each in cells.items()), key=lambda pair: -pair[1]),
        new_ids=ids["new"].head(EXAMPLES).tolist(),
        gone_ids=ids["gone"].head(EXAMPLES).tolist(),
        examples=examples[:EXAMPLES],
    )
    return Differences(added, dropped, changes), lines


def _changed_rows(old: Table, name: str, new: Table, there: str, origins: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(origins >= 0)
    rows = rows[pc.not_equal(old.typed(name).take(origins[rows]), new.typed(there).take(rows)).to_numpy()]
    with suppress(InputError):  # a quick way past the many numbers that were only written anew
        rows = (
            rows[old.column(name).numbers[origins[rows]] != new.column(there).numbers[rows]]
            if len(rows)
            else rows
        )
    if not len(rows):
        return rows
    differs = pc.not_equal(comparable(old, name, origins[rows]), comparable(new, there, rows))
    return rows[differs.to_numpy(zero_copy_only=False)]


def _cell(table: Table, name: str, row: int) -> str:
    return str(table.frame([row], [name]).iloc[0, 0])[:200]


def _lines(
    match: Match, origins: np.ndarray, cells: dict[str, np.ndarray], carrying: Carrying
) -> pd.DataFrame:
    columns = np.full(len(origins), "", object)
    for name, rows in cells.items():
        columns[rows] = np.where(columns[rows] == "", name, columns[rows] + f"; {name}")
    reasons: dict[int, list[str]] = defaultdict(list)
    for one, fate in carrying.fates:
        if fate in NOT_CARRIED and one.row >= 0:
            reasons[one.row].append(f"{one.column}: {NOT_CARRIED[fate]}.")
    lost = np.full(len(origins), "", object)
    lost[list(reasons)] = list(map(" ".join, reasons.values()))
    state = np.select([origins < 0, columns != ""], ["new", "changed"], "same")
    rows = np.flatnonzero((state != "same") | (lost != ""))
    here = {
        "id": match.new_ids.iloc[rows].to_numpy(),
        "row": pd.array(rows + 1, "Int64"),
        "state": state[rows],
        "changed_columns": columns[rows],
        "decision_not_carried": lost[rows],
    }
    gone = pd.DataFrame({"id": match.old_ids[match.rows < 0], "state": "gone"})
    return pd.concat([pd.DataFrame(here), gone], ignore_index=True)
