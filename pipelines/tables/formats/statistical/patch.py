"""Change cells inside an SPSS or Stata file.

ReadStat's writer forgets storage types, weights, notes and the names of label sets. So it is used only where
a new label needs more than its cell: a new value label, or a wider variable.
"""

import io
import struct
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from pipelines.tables.formats.changes import Change, NotPatchableError, Patched
from pipelines.tables.formats.statistical import spss, stata
from pipelines.tables.formats.statistical.reader import ERRORS, bare, lies_in
from pipelines.tables.spellings import STORED_NUMBER, fold, shorten
from pipelines.tables.table import Table

REWRITTEN = (
    "A decided label needs more than its cell, so the file was written anew. It keeps values, labels, "
    "formats and declared missing values, but not storage types, weights, variable sets or custom attributes."
)


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    is_spss = table.origin.format == "SPSS"
    encoding = None if is_spss else table.options.encoding
    read = partial(
        pyreadstat.read_sav if is_spss else pyreadstat.read_dta,
        user_missing=True,
        disable_datetime_conversion=True,
        encoding=encoding,
    )
    about = read(io.BytesIO(raw), metadataonly=True)[1]
    names = {change.column: about.column_names[table.positions[change.column]] for change in changes}
    given = read(io.BytesIO(raw), usecols=list(names.values()))[0]
    labels = {name: dict(known) for name, known in about.variable_value_labels.items()}
    values, notes = {}, {}
    for change in changes:
        name = names[change.column]
        if change.model is None:
            value = _stored_value(change.new, name, given[name], about, labels)
            if value in labels.get(name, {}):
                missing = ", which the file declares missing" * _is_missing(value, name, about)
                notes[name, value] = f"In {name}, {shorten(change.new)} has the code {bare(value)}{missing}."
        else:
            value = given[name].iloc[change.model]
        values[change.row, table.positions[change.column]] = value
    if labels == about.variable_value_labels:
        with suppress(NotPatchableError, struct.error, OverflowError, *ERRORS):
            content = (
                spss.with_values(raw, about, values) if is_spss else stata.with_values(raw, encoding, values)
            )
            if _is_same(read(io.BytesIO(content), usecols=list(given))[0], _changed(given, about, values)):
                return Patched(content, [*notes.values()])
    with suppress(*ERRORS):
        frame, about = read(io.BytesIO(raw))  # only the rows show which of Stata's .a to .z are in use
        content = _rewritten(raw, frame := _changed(frame, about, values), about, labels)
        if _is_same(read(io.BytesIO(content), encoding=None)[0], frame):
            return Patched(content, [REWRITTEN, *notes.values()])
    raise NotPatchableError


def _is_same(found: pd.DataFrame, expected: pd.DataFrame) -> bool:
    return list(found) == list(expected) and all(
        found[name].astype(object).equals(expected[name].astype(object)) for name in found
    )


def _is_missing(value: Any, name: str, about: Any) -> bool:
    is_tag = isinstance(value, str) and about.readstat_variable_types[name] != "string"  # such as Stata's .a
    return is_tag or lies_in(value, about.missing_ranges.get(name, []))


def _stored_value(label: str, name: str, column: pd.Series, about: Any, labels: dict[str, Any]) -> Any:
    """For a label that no row holds. If it needs a new code, that is added to `labels`."""
    known, is_text = labels.get(name, {}), about.readstat_variable_types[name] == "string"
    if codes := [code for code, text in known.items() if fold(text) == fold(label)]:
        return codes[0]
    used = {*known, *column.dropna().unique()}
    value = label if is_text else float(label) if STORED_NUMBER.fullmatch(label) else None
    if value is not None and value not in used and not _is_missing(value, name, about):
        return value
    valid = [0] if is_text else [code for code in used if not _is_missing(code, name, about)]
    low, high = int(min(valid)), int(max(valid))
    nearby = [*range(high + 1, high + 1000), *range(low - 1, low - 1000, -1)]
    for code in map(str if is_text else int, nearby):
        if code not in used and not _is_missing(code, name, about):
            # Beside bare codes, one value label would pass for the end of a scale when the file is read.
            own = {} if is_text else {int(old): str(int(old)) for old in valid if old % 1 == 0}
            labels[name] = (known or own) | {code: label}
            return code
    raise NotPatchableError


def _changed(frame: pd.DataFrame, about: Any, values: dict[tuple[int, int], Any]) -> pd.DataFrame:
    columns = {about.column_names[position]: None for _, position in values}
    cells = {name: frame[name].to_numpy(object, copy=True) for name in columns}
    for (row, position), value in values.items():
        cells[about.column_names[position]][row] = value
    return frame.assign(**{name: pd.Series(column).infer_objects() for name, column in cells.items()})


def _rewritten(raw: bytes, frame: pd.DataFrame, about: Any, labels: dict[str, Any]) -> bytes:
    formats = about.original_variable_types
    kept = {
        "file_label": about.file_label or "",
        "column_labels": about.column_labels,
        "variable_value_labels": labels,
        # A text's format is its width, which may have grown.
        "variable_format": {n: f for n, f in formats.items() if about.readstat_variable_types[n] != "string"},
    }
    with tempfile.TemporaryDirectory() as folder:  # ReadStat writes only to a path
        path = Path(folder, "table")
        if raw.startswith(b"$FL"):
            pyreadstat.write_sav(
                frame,
                path,
                compress=raw.startswith(b"$FL3"),
                note=about.notes or None,
                missing_ranges=about.missing_ranges,
                variable_display_width=about.variable_display_width,
                variable_measure=about.variable_measure,
                **kept,
            )
        else:
            pyreadstat.write_dta(frame, path, missing_user_values=about.missing_user_values, **kept)
        return path.read_bytes()
