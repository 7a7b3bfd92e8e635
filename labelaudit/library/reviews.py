"""Read the result of `flag` back as the record of which rows were reviewed."""

from collections.abc import Mapping

import numpy as np

from labelaudit.library.tables import TableSource, open_table
from pipelines.audit.lines import EARLIER
from pipelines.audit.review import Review
from pipelines.audit.selection import Selection
from pipelines.errors import InputError, about
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.tables.spellings import fold, matching_names
from pipelines.tables.table import Table

REMEDY = "Use the whole output of `labelaudit flag` for this table."


def load_reviews(
    source: TableSource | None, data: LabelledData, corrected: Mapping[str, np.ndarray]
) -> list[Review]:
    """One for each label column. Every row that was sent counts as reviewed, changed or not."""
    nothing, reviews = np.zeros(len(data.features), bool), []
    with about("The flags"):
        table = None if source is None else open_table(source)
        for label in data.labels:
            sent, chance = (nothing, nothing.astype(float)) if table is None else _sent(table, label)
            codes = np.where(label.codes == NO_LABEL, NO_LABEL, corrected.get(label.name, label.codes))
            flagged = sent & (chance >= 1)
            earlier = nothing if table is None else _earlier(table, label) & ~sent
            selection = Selection.in_one_part(flagged[None], sent & ~flagged, chance, earlier)
            reviews.append(Review(label, selection, codes, answered=sent))
    return reviews


def _sent(table: Table, label: LabelColumn) -> tuple[np.ndarray, np.ndarray]:
    """The rows that went to the experts, and their chances of that."""
    lines = _lines_in_table_order(table, label)
    flagged = _marks(table, "flagged", lines)
    if matching_names("suspicion", table.names):
        same_rows = np.isnan(_numbers(table, "suspicion")[lines]) == (label.codes == NO_LABEL)
        _require(
            same_rows, table, lines, "other rows were audited than now: give the same split and probabilities"
        )
    if not matching_names("control", table.names):
        return flagged, np.ones(len(lines))
    control = _marks(table, "control", lines) & ~flagged
    chance = np.where(flagged, 1, _numbers(table, "inclusion_probability")[lines])
    problem = "inclusion_probability must be above 0 and at most 1"
    _require(~control | ((chance > 0) & (chance <= 1)), table, lines, problem)
    flagged_rows = _numbers(table, "row")[_numbers(table, "flagged") == 1]
    for_another_label = np.isin(np.arange(1, len(lines) + 1), flagged_rows) & (chance == 1)
    return flagged | control | for_another_label, chance


def _earlier(table: Table, label: LabelColumn) -> np.ndarray:
    """The rows that were decided before, so that no control stands for them."""
    lines = _lines_in_table_order(table, label)
    return (
        _marks(table, EARLIER, lines) if matching_names(EARLIER, table.names) else np.zeros(len(lines), bool)
    )


def _lines_in_table_order(table: Table, label: LabelColumn) -> np.ndarray:
    """The file may have been sorted, such as by suspicion."""
    lines = np.flatnonzero(table.text(table.find("label_column")).str.strip() == label.name)
    rows = _numbers(table, "row")[lines]
    if not np.array_equal(np.sort(rows), np.arange(1, len(label.codes) + 1)):
        raise InputError(
            f"They need one line for each of the {len(label.codes):,} rows of {label.name!r}, numbered in "
            f"`row`, and have {len(lines):,}. {REMEDY}"
        )
    lines = lines[np.argsort(rows)]
    given = table.text(table.find("given_label")).iloc[lines].astype("category").map(fold).to_numpy()
    same = given == np.array([fold(name) for name in label.classes])[label.codes]
    _require(same | (label.codes == NO_LABEL), table, lines, "given_label differs from the table's label")
    return lines


def _numbers(table: Table, name: str) -> np.ndarray:
    return table.column(table.find(name)).numbers


def _marks(table: Table, name: str, lines: np.ndarray) -> np.ndarray:
    values = _numbers(table, name)[lines]
    _require(np.isin(values, (0, 1)), table, lines, f"{name} must be 0 or 1")
    return values == 1


def _require(holds: np.ndarray, table: Table, lines: np.ndarray, problem: str) -> None:
    if not holds.all():
        raise InputError(f"On {table.place(int(lines[holds.argmin()]))}, {problem}. {REMEDY}")
