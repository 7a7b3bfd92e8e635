"""JSON with one object a row: JSON lines, or one array of them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from pipelines.errors import InputError
from pipelines.tables.formats.changes import Change, Patched
from pipelines.tables.formats.characters import as_utf8, encoded_like
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin
from pipelines.tables.limits import check_shape
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import Table

BETWEEN_ROWS = re.compile(r"[\s,\[\]]*")
BETWEEN_VALUES = re.compile(r"[\s,:]*")
LITERAL = re.compile(r"true|false|-?(0|[1-9]\d*)(\.\d+)?")
decode_at = json.JSONDecoder().raw_decode


def read(raw: bytes, options: ReadOptions) -> Grid:
    content, encoding = as_utf8(raw, options.encoding)
    rows: list[dict[str, Any]] = []
    names: dict[str, Any] = {}
    for _, row in _rows(content.decode()):
        rows.append(row)
        names |= row
        check_shape(len(rows), len(names))
    if len(rows) == 1 and any(isinstance(value, list | dict) for value in names.values()):
        raise InputError("The file is one JSON object. Save it with one object for each row (JSON lines).")
    frame = pd.DataFrame(rows, dtype=object)
    numbers = [
        i for i, (_, cells) in enumerate(frame.items()) if any(type(x) is float for x in cells.dropna())
    ]
    try:
        return read_frame(frame, Origin("JSON", encoding, number_columns=numbers))
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise InputError(f"A text holds {half}, which is half a character. Remove it.") from None


def _rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, and where it starts."""
    stop = 0
    while (start := _after(BETWEEN_ROWS, text, stop)) < len(text):
        try:
            row, stop = decode_at(text, start)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            line = text.count("\n", 0, start) + 1
            raise InputError(f"Line {line} does not start a whole JSON object. Mend or remove it.")
        yield start, row


def _after(gap: re.Pattern[str], text: str, position: int) -> int:
    return gap.match(text, position).end()  # type: ignore[union-attr]


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    text = as_utf8(raw, table.options.encoding)[0].decode()
    starts, edits = [start for start, _ in _rows(text)], []
    for change in changes:
        name = table.heading(change.column)
        old = _values(text, starts[change.row])[name]
        if change.model is not None:
            new = text[_values(text, starts[change.model])[name]]
        elif text[old.start] != '"' and LITERAL.fullmatch(change.new.lower()):
            new = change.new.lower()
        else:
            new = json.dumps(change.new, ensure_ascii=raw.isascii())
        edits.append((old, new))
    pieces, position = [], 0
    for old, new in sorted(edits, key=lambda edit: edit[0].start):
        pieces += [text[position : old.start], new]
        position = old.stop
    return encoded_like(raw, table.origin.encoding, "".join([*pieces, text[position:]]))


def _values(text: str, start: int) -> dict[str, slice]:
    """Where the object that starts here has each of its values."""
    found, stop = {}, start + 1
    while text[start := _after(BETWEEN_VALUES, text, stop)] != "}":
        name, stop = decode_at(text, start)
        start = _after(BETWEEN_VALUES, text, stop)
        stop = decode_at(text, start)[1]
        found[name] = slice(start, stop)
    return found
