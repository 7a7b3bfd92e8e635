"""SPSS, Stata and SAS, through ReadStat."""

import io
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyreadstat

from pipelines.errors import InputError
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin
from pipelines.tables.limits import check_shape
from pipelines.tables.options import ReadOptions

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
        _, about = read(io.BytesIO(raw), metadataonly=True, encoding=encoding)
        check_shape(about.number_rows or 0, about.number_columns or 0)
        frame, about = read(io.BytesIO(raw), encoding=encoding)
    except UnicodeError:
        raise InputError(
            f"The text in the {format} file is not UTF-8. Name its encoding.", "encoding"
        ) from None
    except ERRORS:
        raise InputError(f"The {format} file is damaged or protected by a password. Save it again.") from None
    for name, labels in about.variable_value_labels.items():
        frame[name] = _with_value_labels(frame[name], labels)
    return read_frame(frame, Origin(format))


def _with_value_labels(values: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """In the order of the codes. A scale that only names its ends ("no pain", "worst") stays a number."""
    present = sorted(values.dropna().unique())
    if 2 * sum(value in labels for value in present) <= len(present):
        return values
    texts = {value: labels.get(value, str(value).removesuffix(".0")) for value in present}
    return values.map(texts).astype(pd.CategoricalDtype(list(dict.fromkeys(texts.values())), ordered=True))
