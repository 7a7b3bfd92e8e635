"""Find rows by their cells: any part of a text, whatever its case and accents, or a number by its value.

Each different text is stored once, and numbers are stored in order, so a search reads little of the table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.rows.cells import ID, Cells, Values
from pipelines.rows.shelf import Entry, Shelf
from pipelines.tables.spellings import Distinct, cut_out

TEXTS_A_PIECE, NUMBERS_A_PIECE = 100_000, 50_000
SORTED_AT_ONCE = 4_000_000
NOWHERE = -1
NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?")
ROW_NUMBER = re.compile(r"(?:row |#)?([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class Found:
    """One entry for each row."""

    place: np.ndarray  # of the first cell that matches, or NOWHERE
    is_named: np.ndarray  # by its number or its whole id

    @property
    def rows(self) -> np.ndarray:
        return (self.place != NOWHERE) | self.is_named


def folded(texts: pa.Array | Sequence[str]) -> pa.Array:
    """One spelling for `Größe`, `grosse` and `GROSSE`."""
    texts = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
        texts = pc.replace_substring_regex(texts, r"[\x{300}-\x{36f}\p{Cf}]", "")
        for letter, plain in ("ß", "ss"), ("ς", "σ"), ("ı", "i"), ("−", "-"), ("’", "'"):
            texts = pc.replace_substring(texts, letter, plain)
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(pc.ascii_lower(texts), r"\s\s+|[^\S ]", " "))


def search_entries(cells: Cells) -> Iterator[Entry]:
    yield from _text_entries(cells.values)
    yield from _number_entries(cells.values)


def search(shelf: Shelf, wanted: str, rows: int) -> Found:
    found = Found(np.full(rows, NOWHERE, np.int16), np.zeros(rows, bool))
    if not (wanted := folded([wanted])[0].as_py()):
        return found
    if NUMBER.fullmatch(wanted):
        _find_number(shelf, float(wanted.replace(",", ".")), found)
    _find_text(shelf, wanted, found)
    if (named := ROW_NUMBER.fullmatch(wanted)) and 1 <= (number := int(named[1].replace(",", ""))) <= rows:
        found.is_named[number - 1] = True
    return found


def excerpt(text: str, wanted: str = "", length: int = 110) -> str:
    """Of a long text, the part around what was searched for."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    whole, part = folded([text, wanted]).to_pylist()
    start = max(0, whole.find(part) * len(text) // max(1, len(whole)) - length // 3)
    return cut_out(text, start, length)


def _text_entries(values: list[Values]) -> Iterator[Entry]:
    texts = []
    for place, each in enumerate(values):
        worded = each.texts
        if each.numbers is not None:  # leaves what is no number, such as "<0.1"
            worded = pc.if_else(np.isnan(each.numbers), worded, "")
        distinct = Distinct.of(worded)
        texts.append(folded(distinct.cells).cast(pa.large_string()))
        yield f"codes-{place}", distinct.indices
    yield "starts", np.cumsum([0, *map(len, texts)])
    joined = pa.concat_arrays(texts)
    for piece, start in enumerate(range(0, len(joined), TEXTS_A_PIECE)):
        yield f"distinct-{piece}", joined.slice(start, TEXTS_A_PIECE)


def _find_text(shelf: Shelf, wanted: str, found: Found) -> None:
    starts = shelf.numpy("starts")
    holds, equals = np.zeros((2, starts[-1]), bool)
    for piece, start in enumerate(range(0, starts[-1], TEXTS_A_PIECE)):
        texts, within = shelf.arrow(f"distinct-{piece}"), slice(start, start + TEXTS_A_PIECE)
        holds[within], equals[within] = pc.match_substring(texts, wanted), pc.equal(texts, wanted)
    for place in np.flatnonzero(np.logical_or.reduceat(holds, starts[:-1]))[::-1]:
        codes = shelf.numpy(f"codes-{place}")
        found.place[holds[starts[place] :][codes]] = place
        if place == ID:
            found.is_named[equals[codes]] = True


def _number_entries(values: list[Values]) -> Iterator[Entry]:
    """A cell is its place times the number of rows, plus its row."""
    rows, pieces, bounds = len(values[ID].texts), count(), []
    numeric = [(place, each.numbers) for place, each in enumerate(values) if each.numbers is not None]
    together = max(1, SORTED_AT_ONCE // rows)
    for first in range(0, len(numeric), together):
        places, columns = zip(*numeric[first : first + together], strict=True)
        numbers = np.concatenate(columns)
        cells = (np.array(places, np.int32)[:, None] * rows + np.arange(rows, dtype=np.int32)).ravel()
        order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
        for start in range(0, len(order), NUMBERS_A_PIECE):
            taken, piece = order[start : start + NUMBERS_A_PIECE], next(pieces)
            bounds.append(numbers[taken[[0, -1]]])
            yield f"sorted-{piece}", numbers[taken]
            yield f"cells-{piece}", cells[taken]
    yield "bounds", np.array(bounds, float)


def _find_number(shelf: Shelf, number: float, found: Found) -> None:
    low, high = shelf.numpy("bounds").reshape(-1, 2).T
    for piece in np.flatnonzero((low <= number) & (number <= high))[::-1]:
        cells = shelf.numpy(f"cells-{piece}")[shelf.numpy(f"sorted-{piece}") == number]
        places, rows = np.divmod(cells, len(found.place))
        found.place[rows] = places
