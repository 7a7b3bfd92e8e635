"""Give a table back as it came, with only the decided labels changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.labelled import LabelColumn
from pipelines.tables.csv_writer import csv_lines, for_excel
from pipelines.tables.grid import text_table
from pipelines.tables.layout import EMPTY
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes


def with_labels(table: Table, labels: Sequence[LabelColumn]) -> Table:
    """A label that has not changed keeps its cell, padding and all."""
    cells = table.cells
    for label in labels:
        changed = label.codes != read_classes(table, label.name).codes
        spelled = pa.array([*label.classes, ""]).take(label.codes % (len(label.classes) + 1))
        position = table.positions[label.name]
        corrected = pc.if_else(changed, spelled, table.strings(label.name))
        cells = cells.set_column(position, cells.column_names[position], corrected)
    return replace(table, cells=cells)


def with_columns(table: Table, added: Mapping[str, Mapping[str, Sequence[str] | np.ndarray]]) -> Table:
    """The header and data rows alone, with further text columns after the named ones."""
    header: list[str] = []
    columns, moved = [], {}
    for name, position in table.positions.items():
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


def table_to_csv(table: Table) -> bytes:
    """In the file's own separator, decimal mark and line ends, as UTF-8."""
    separator, newline = table.origin.separator, table.origin.newline
    pieces: list[bytes] = []
    for part in in_file_order(table):
        if isinstance(part, range):
            pieces += csv_lines(table.cells.slice(part.start, len(part)), separator, newline)
        elif part:
            pieces += csv_lines(text_table([part], len(part)), separator, newline)
        else:
            pieces.append(newline.encode())
    return for_excel(b"".join(pieces))
