"""A table as CSV, whatever its file was, and with further columns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pipelines.tables import formulas
from pipelines.tables.csv_writer import csv_lines, for_excel
from pipelines.tables.formats.changes import Change, Patched
from pipelines.tables.grid import is_number, text_table
from pipelines.tables.layout import EMPTY
from pipelines.tables.numerals import matches
from pipelines.tables.table import Table


def with_changes(table: Table, changes: Sequence[Change]) -> Table:
    cells = table.cells
    by_column: dict[str, dict[int, str]] = defaultdict(dict)
    for change in changes:
        by_column[change.column][change.row] = change.new
    for name, new in by_column.items():
        sources, position = np.arange(len(table)), table.positions[name]
        sources[list(new)] = len(table) + np.arange(len(new))
        texts = pa.chunked_array([*table.typed(name).chunks, pa.array(new.values(), pa.string())])
        cells = cells.set_column(position, cells.column_names[position], texts.take(sources))
    return replace(table, cells=cells)


def with_columns(
    table: Table,
    added: Mapping[str, Mapping[str, Sequence[str] | np.ndarray]],
    in_place_of: Collection[str] = (),
) -> Table:
    """The header and data rows alone, with further text columns after the named ones."""
    header: list[str] = []
    columns, moved = [], {}
    for name, position in table.positions.items():
        if name in in_place_of:
            continue
        moved[position] = len(header)
        header += [name, *added.get(name, {})]
        columns.append(table.cells.column(position))
        columns += [pa.array(texts, pa.string()) for texts in added.get(name, {}).values()]
    origin = replace(
        table.origin,
        number_columns=[moved[old] for old in table.origin.number_columns if old in moved],
        category_columns=[moved[old] for old in table.origin.category_columns if old in moved],
    )
    lines = np.arange(2, len(table) + 2)
    return Table(pa.table(columns, header), header, 1, lines, [], origin, table.options, table.decimal)


def in_file_order(table: Table) -> Iterator[list[str] | range]:
    """The header and each skipped line as its cells, and between them the data rows as ranges."""
    others = {line.line: [] if line.reason == EMPTY else line.cells for line in table.skipped}
    if table.header_line is not None:
        others[table.header_line] = table.header
    lines, start = sorted(others), 0
    for line, stop in zip(lines, np.searchsorted(table.lines, lines).tolist(), strict=True):
        yield range(start, stop)
        yield others[line]
        start = stop
    yield range(start, len(table))


def table_to_csv(table: Table) -> Patched:
    """As UTF-8, in the separator, decimal mark and line ends of a file that was text."""
    separator, newline = table.origin.separator, table.origin.newline
    pieces: list[bytes] = []
    for part in in_file_order(table):
        if isinstance(part, range):
            pieces += csv_lines(table.cells.slice(part.start, len(part)), separator, newline, formulas.ACTIVE)
        elif part:
            pieces += csv_lines(text_table([part], len(part)), separator, newline, formulas.ACTIVE)
        else:
            pieces.append(newline.encode())
    others = pa.array([*table.header, *(cell for line in table.skipped for cell in line.cells)])
    texts = [others, *(cells for cells in table.cells.columns if not is_number(cells))]
    escaped = sum(int(matches(cells, f"^{formulas.ACTIVE}").sum()) for cells in texts)
    return Patched(for_excel(b"".join(pieces)), formulas.escape_notes(escaped))
