"""Weka's ARFF. SciPy's reader refuses text attributes and accents, and cannot say where a cell is."""

import io
import re
from collections.abc import Sequence

import numpy as np

from pipelines.errors import InputError
from pipelines.tables.formats.changes import Change, Patched
from pipelines.tables.formats.characters import as_utf8, encoded_like
from pipelines.tables.grid import Grid, Origin, text_table
from pipelines.tables.limits import check_shape
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import Table

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
VALUE = re.compile(rf"%.*|({QUOTED}|[^\s,%{{}}]+(?: +[^\s,%{{}}]+)*)")  # a comment, or else a value
ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}})?")


def read(raw: bytes, options: ReadOptions) -> Grid:
    content, encoding = as_utf8(raw, options.encoding)
    lines = _lines(content)
    attributes, start = _header(lines)
    check_shape(len(lines) - start, len(attributes))
    rows = {}
    for number, line in enumerate(lines[start:], start + 1):
        if line.lstrip().startswith("{"):
            raise InputError("Sparse ARFF is not read. Convert it with Weka's filter SparseToNonSparse.")
        if row := [_text(value) for value in VALUE.findall(line) if value]:
            if len(row) != len(attributes):
                raise InputError(f"Line {number} has {len(row)} values for {len(attributes)} attributes.")
            rows[number] = row
    declared = list(attributes.values())
    cells = text_table(list(rows.values()), len(declared)).rename_columns([_text(one[1]) for one in declared])
    origin = Origin("ARFF", encoding, category_columns=[i for i, one in enumerate(declared) if one[2]])
    return Grid(cells, np.array(list(rows), np.int32), origin, is_named=True)


def _lines(content: bytes) -> list[str]:
    return io.StringIO(content.decode(), newline="").readlines()


def _header(lines: list[str]) -> tuple[dict[int, re.Match[str]], int]:
    """The attributes by their line (from 0), and the line after `@data`."""
    start = next((i + 1 for i, line in enumerate(lines) if line.lstrip().lower().startswith("@data")), 0)
    attributes = {i: found for i, line in enumerate(lines[:start]) if (found := ATTRIBUTE.match(line))}
    if not attributes:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line.")
    return attributes, start


def _text(value: str) -> str:
    return re.sub(r"\\(\W)", r"\1", value[1:-1]) if value[0] in "'\"" else "" if value == "?" else value


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    given = _lines(as_utf8(raw, table.options.encoding)[0])
    lines, declarations = list(given), list(_header(given)[0])
    for change in changes:
        position, line = table.positions[change.column], table.lines[change.row] - 1
        if change.model is None:
            new = _declared(change.new, lines, declarations[position])
        else:
            new = _value(given[table.lines[change.model] - 1], position)[0]
        old = _value(lines[line], position)
        lines[line] = lines[line][: old.start()] + new + lines[line][old.end() :]
    return encoded_like(raw, table.origin.encoding, "".join(lines))


def _value(line: str, position: int) -> re.Match[str]:
    return list(VALUE.finditer(line))[position]


def _declared(label: str, lines: list[str], at: int) -> str:
    """The label as a value. A nominal attribute that does not list it yet gets it added."""
    new = label if re.fullmatch(r"[\w.+-]+", label) else "'" + re.sub(r"(['\\])", r"\\\1", label) + "'"
    attribute = ATTRIBUTE.match(lines[at])
    if attribute and attribute[2]:
        if listed := [value for value in VALUE.findall(attribute[2]) if value and _text(value) == label]:
            return listed[0]
        lines[at] = f"{lines[at][: attribute.end(2)]},{new}{lines[at][attribute.end(2) :]}"
    return new
