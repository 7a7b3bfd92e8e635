"""SPSS, Stata and SAS, through ReadStat."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import pyreadstat

from pipelines.errors import InputError
from pipelines.tables.dictionary.record import Display, Field
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin
from pipelines.tables.limits import check_shape
from pipelines.tables.options import ReadOptions
from pipelines.tables.spellings import tidy

ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError)


def read_spss(raw: bytes, options: ReadOptions) -> Grid:
    return _read(raw, "SPSS", pyreadstat.read_sav, None)  # the file names its encoding


def read_stata(raw: bytes, options: ReadOptions) -> Grid:
    return _read(raw, "Stata", pyreadstat.read_dta, options.encoding)


def read_sas(raw: bytes, options: ReadOptions) -> Grid:
    read = pyreadstat.read_xport if raw.startswith(b"HEADER") else pyreadstat.read_sas7bdat
    return _read(raw, "SAS", read, options.encoding)


def _read(raw: bytes, format: str, read: Callable[..., Any], encoding: str | None) -> Grid:
    """ReadStat blanks the values that the file declares missing."""
    try:
        declared = {"user_missing": True} if format == "SPSS" else {}
        _, about = read(io.BytesIO(raw), metadataonly=True, encoding=encoding, **declared)
        missing = about.missing_ranges
        check_shape(about.number_rows or 0, about.number_columns or 0)
        frame, about = read(io.BytesIO(raw), encoding=encoding)
    except UnicodeError:
        raise InputError(
            f"The text in the {format} file is not UTF-8. Name its encoding.", "encoding"
        ) from None
    except ERRORS:
        raise InputError(f"The {format} file is damaged or protected by a password. Save it again.") from None
    fields = {
        name: Field(Display(tidy(label))) for name, label in about.column_names_to_labels.items() if label
    }
    for name, labels in about.variable_value_labels.items():
        is_text = about.readstat_variable_types[name] == "string"
        valid = {
            code: words
            for code, words in labels.items()
            if isinstance(code, str) == is_text  # unlike Stata's .a
            if not lies_in(code, missing.get(name, []))
        }
        frame[name], fields[name] = _with_value_labels(frame[name], valid, fields.get(name, Field()))
        if fields[name].choices and about.variable_measure.get(name) == "ordinal":
            frame[name] = frame[name].cat.as_ordered()
    return replace(read_frame(frame, Origin(format)), fields=fields)


def _with_value_labels(values: pd.Series, labels: dict[Any, str], field: Field) -> tuple[pd.Series, Field]:
    """In the order of the codes. A scale that only names its ends ("no pain", "worst") stays a number."""
    present = sorted(values.dropna().unique())
    if 2 * sum(value in labels for value in present) <= len(present):
        ends = ", ".join(f"{bare(code)} = {words}" for code, words in labels.items())
        return values, replace(field, display=replace(field.display, help=ends))
    texts = {value: labels.get(value, bare(value)) for value in sorted({*present, *labels})}
    used = pd.CategoricalDtype(list(dict.fromkeys(texts[value] for value in present)))
    choices = {words: words for words in map(tidy, texts.values()) if words}
    codes = {tidy(words): bare(code) for code, words in labels.items()}
    return values.map(texts).astype(used), replace(field, choices=choices, codes=codes)


def bare(code: Any) -> str:
    return str(code).removesuffix(".0")


def lies_in(code: Any, spans: list[dict[str, Any]]) -> bool:
    return any(span["lo"] <= code <= span["hi"] for span in spans)
