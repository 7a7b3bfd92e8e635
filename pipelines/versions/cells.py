"""Cells in a form that outlives saving by another program, and digests of rows.

Traced files hold these digests, so a change here makes their decisions look edited.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.tables.numerals import matches, read_numerals
from pipelines.tables.spellings import TRUTHS, Distinct
from pipelines.tables.table import Table

LARGE = 10_000  # below it seven digits count, as a spreadsheet saves few more; above it three decimals
NO_VALUE = r"(?i)^(na|n/a|nan|nat|null|<na>|#n/a|#nv|\.)$"
NUMERIC_DATE = (
    r"^(?:(?P<iso>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[./-])(?P<second>\d\d?)[./-](?:\d\d)?(?P<year>\d\d))"
    r"(?:[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.0+)?)?)?$"
)


def comparable(table: Table, name: str, rows: np.ndarray) -> pa.Array:
    """One text for `3`, `3.0` and `3,00`, for `NA` and nothing, and for a date in either order."""
    typed = table.typed(name)
    distinct = Distinct.of(typed.take(rows))
    texts = pc.utf8_trim_whitespace(
        pc.replace_substring_regex(pc.utf8_normalize(distinct.cells, "NFC"), r"[\s\p{Zs}]+", " ")
    )
    truth = pc.index_in(pc.utf8_lower(texts), pa.array(list(TRUTHS)))
    texts = pc.coalesce(pa.array(list(TRUTHS.values())).take(truth), texts)
    numbers = read_numerals(texts).values(table.decimal or ".")[distinct.indices]
    with suppress(InputError):  # an open question about its decimal mark
        read = table.column(name).numbers[rows]
        numbers = np.where(np.isnan(read), numbers, read)
    texts = _dates(pc.if_else(matches(texts, NO_VALUE), "", texts), typed)
    return pc.coalesce(_numbers(numbers), texts.take(distinct.indices))


def row_digests(table: Table, names: Sequence[str], rows: np.ndarray) -> list[str]:
    columns = [comparable(table, name, rows).to_pylist() for name in names] if len(rows) else []
    cells = zip(*columns, strict=True) if columns else [()] * len(rows)
    return [digest(json.dumps(row).encode()) for row in cells]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _numbers(numbers: np.ndarray) -> pa.Array:
    is_small, is_absent = np.abs(numbers) < LARGE, ~np.isfinite(numbers)
    with np.errstate(over="ignore"):
        rounded = np.where(is_small, numbers.astype(np.float32), numbers.round(3)) + 0.0  # without -0
    return pa.array(rounded.view(np.int64), mask=is_absent).cast(pa.string())


def _dates(texts: pa.Array, column: pa.ChunkedArray) -> pa.Array:
    """To the minute and without the century, which is all that a spreadsheet may keep."""
    is_date = matches(texts, NUMERIC_DATE)
    if not is_date.any():
        return texts
    found = pc.extract_regex(texts.filter(is_date), NUMERIC_DATE)
    parts = pd.DataFrame({field.name: found.field(field.name).to_pandas() for field in found.type})
    is_iso = parts["iso"] != ""
    day_first = (parts["mark"] == ".") | matches(column.unique(), r"^\s*(1[3-9]|[23]\d)[/-]\d\d?[/-]").any()
    pieces = [
        parts["iso"].str[2:].where(is_iso, parts["year"]),
        parts["month"].where(is_iso, parts["second"].where(day_first, parts["first"])),
        parts["day"].where(is_iso, parts["first"].where(day_first, parts["second"])),
        parts["hour"],
        parts["minute"],
    ]
    padded = (pc.utf8_lpad(pa.array(piece, pa.string()), 2, "0") for piece in pieces)
    return pc.replace_with_mask(texts, pa.array(is_date), pc.binary_join_element_wise(*padded, "-"))
