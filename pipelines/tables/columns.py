"""What a column holds: numbers, categories, dates or free text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import Question
from pipelines.tables.grid import is_number
from pipelines.tables.limits import MAX_CATEGORIES
from pipelines.tables.numerals import Numerals, matches, read_numerals
from pipelines.tables.spellings import Distinct, shorten

Kind = Literal["number", "category", "date", "text", "empty"]

MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\pL*\.?"
CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m|z|utc|[+-]\d\d:?\d\d)?"
DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/]\d{1,2}[-/]\d{2,4}|\d{1,2}\.\d{1,2}\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d{{1,2}}\.?[ -]{MONTH}[ -]\d{{2,4}}|{MONTH} \d{{1,2}},? \d{{4}}"
)
DATE = rf"(?i)^\s*(({DAY})([ t,]+{CLOCK})?|{CLOCK})\s*$"
FEW_CODES = 12
FEW_CATEGORIES = 50


@dataclass(frozen=True)
class Notation:
    """How a column's ambiguous numbers are to be read."""

    stated: str | None  # by the user
    of_file: str | None  # shown by the file's other columns
    point_is_usual: bool
    point_is_certain: bool  # a workbook stored these cells as numbers


@dataclass(frozen=True)
class Column:
    kind: Kind
    numbers: np.ndarray  # NaN where the cell is missing or no number
    strays: np.ndarray  # the rows with neither a number nor a mark for a missing one


def read_column(
    name: str,
    cells: pa.ChunkedArray,
    find_distinct: Callable[[], Distinct],
    notation: Notation,
    missing: Sequence[str],
    stated: Kind | None = None,
) -> Column:
    """A `stated` kind holds unless the column is empty, or is to be numbers and has none."""
    numbers = _plain_numbers(cells, notation) if stated in (None, "number") else None
    if numbers is not None:
        return _finish("number", numbers, np.isinf(numbers), missing)

    distinct = find_distinct()
    numerals = read_numerals(distinct.cells)
    if notation.point_is_certain:
        numerals = replace(
            numerals, comma=numerals.comma & ~(numerals.point & matches(distinct.cells, r"\."))
        )
    declared = pc.is_in(pc.utf8_trim_whitespace(distinct.cells), pa.array(missing, pa.string()))
    absent = numerals.missing | declared.to_numpy(zero_copy_only=False)
    words = ~numerals.valid & ~absent
    kind = _kind(distinct.cells, distinct.counts, numerals.valid & ~absent, words)
    if stated and kind != "empty" and (stated != "number" or numerals.valid.any()):
        kind = stated
    if not numerals.valid.any():  # a view, since a column of words has no use for 8 bytes a row
        return Column(kind, np.broadcast_to(np.nan, len(cells)), np.empty(0, int))
    decimal = _decimal(name, numerals, notation) if kind == "number" else notation.stated or "."
    values = np.where(absent, np.nan, numerals.values(decimal))
    return _finish(
        kind, values.take(distinct.indices), (words | np.isinf(values)).take(distinct.indices), missing
    )


def _plain_numbers(cells: pa.ChunkedArray, notation: Notation) -> np.ndarray | None:
    """The quick way, for a column with nothing but bare numbers and blanks."""
    if is_number(cells):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    decimal = "." if notation.point_is_certain else notation.stated or notation.of_file
    if decimal == "," or not (decimal or notation.point_is_usual):
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        if decimal:
            cells = pc.replace_substring(cells, ",", ".")
    if pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
    try:
        cells[:100].cast(pa.float64())  # a failing cast is slow, so words should fail on a few rows
        return np.concatenate(
            [chunk.cast(pa.float64()).to_numpy(zero_copy_only=False) for chunk in cells.chunks]
        )
    except pa.ArrowInvalid:
        return None


def _finish(kind: Kind, numbers: np.ndarray, strays: np.ndarray, missing: Sequence[str]) -> Column:
    blank = strays
    if missing:
        blank = strays | np.isin(numbers, read_numerals(pa.array(missing, pa.string())).values("."))
    if blank.any():
        numbers = np.where(blank, np.nan, numbers)
    if kind == "number" and np.isnan(numbers).all():
        kind = "empty"
    return Column(kind, numbers, np.flatnonzero(strays))


def _kind(distinct: pa.Array, counts: np.ndarray, numbers: np.ndarray, words: np.ndarray) -> Kind:
    filled, word_count = counts[numbers | words].sum(), counts[words].sum()
    if not filled:  # only marks such as "none" and "unknown": two of them still tell rows apart
        return "category" if matches(distinct, r"\S").sum() > 1 else "empty"
    # Among a few codes a recurring word is one more code ("3+"); among measurements it is a slip.
    tolerated = filled / 2 if numbers.sum() > FEW_CODES else min(max(2, filled / 100), filled / 5)
    if word_count <= tolerated:
        return "number"
    if counts[matches(distinct, DATE)].sum() >= 0.8 * filled:
        return "date"
    variety = (numbers | words).sum()
    mostly_unique = variety > (filled / 2 if variety > FEW_CATEGORIES else max(0.9 * filled, FEW_CODES))
    return "text" if mostly_unique or len(distinct) > MAX_CATEGORIES else "category"


def _decimal(name: str, numerals: Numerals, notation: Notation) -> str:
    ambiguous = numerals.texts.filter(numerals.ambiguous)
    if not len(ambiguous):
        return "."
    # A workbook's own numbers say nothing about how the text among them was meant.
    marks = set() if notation.point_is_certain else numerals.evident_marks()
    if len(marks) == 1:
        return marks.pop()
    if notation.stated:
        return notation.stated
    if notation.of_file and not notation.point_is_certain:
        return notation.of_file
    if notation.point_is_usual and not matches(ambiguous, ",").any():
        return "."
    example = ambiguous[0].as_py()
    one = read_numerals(ambiguous[:1])
    raise Question(
        f"In column {shorten(name)}, {example} could be {one.values('.')[0]:g} or {one.values(',')[0]:g}.",
        "decimal",
        {
            mark: f"The decimal mark is a {word}: {example} is {_in_words(one.values(mark)[0])}"
            for word, mark in (("point", "."), ("comma", ","))
        },
    )


def _in_words(value: float) -> str:
    return f"the whole number {value:.0f}" if abs(value) >= 1000 else f"about {value:.0f}"
