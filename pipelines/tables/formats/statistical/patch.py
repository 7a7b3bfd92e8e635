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
from pipelines.tables.formats.statistical.reader import ERRORS
from pipelines.tables.spellings import PLAIN_NUMBER, fold
from pipelines.tables.table import Table

REWRITTEN = (
    "A new label did not fit its cell, so the file was written anew. It keeps values, labels, formats and "
    "declared missing values, but not storage types, weights, variable sets or custom attributes."
)


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    if not changes:
        return Patched(raw)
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
    values = {}
    for change in changes:
        name = names[change.column]
        values[change.row, table.positions[change.column]] = (
            _stored_value(change.new, name, given[name], about, labels)
            if change.model is None
            else given[name].iloc[change.model]
        )
    if labels == about.variable_value_labels:
        with suppress(NotPatchableError, struct.error, OverflowError, *ERRORS):
            content = (
                spss.with_values(raw, about, values) if is_spss else stata.with_values(raw, encoding, values)
            )
            found = read(io.BytesIO(content), usecols=list(given))[0]
            if found.astype(object).equals(_changed(given, about, values).astype(object)):
                return Patched(content)
    frame = _changed(read(io.BytesIO(raw))[0], about, values)
    return Patched(_rewritten(raw, frame, about, labels), [REWRITTEN])


def _stored_value(label: str, name: str, column: pd.Series, about: Any, labels: dict[str, Any]) -> Any:
    """For a label that no row holds. If it needs a new code, that is added to `labels`."""
    known = labels.get(name, {})
    if codes := [code for code, text in known.items() if fold(text) == fold(label)]:
        return codes[0]
    if about.readstat_variable_types[name] == "string":
        return label
    if PLAIN_NUMBER.fullmatch(label) and (number := float(label.replace(",", "."))) not in known:
        return number
    used = {code for code in (*known, *column.dropna().unique()) if not isinstance(code, str)}
    missing = about.missing_ranges.get(name, [])

    def is_missing(code: float) -> bool:
        return any(span["lo"] <= code <= span["hi"] for span in missing)

    valid = [int(code) for code in used if not is_missing(code)]
    nearby = [*range(max(valid) + 1, max(valid) + 1000), *range(min(valid) - 1, min(valid) - 1000, -1)]
    code = next(code for code in nearby if code not in used and not is_missing(code))
    labels[name] = known | {code: label}
    return code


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
