"""Numbers as people type them: either decimal mark, thousands marks, percent and currency signs."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.grid import is_number

MISSING_MARKS = (
    *("", "?", "??", "-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "*", "/"),
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "\\n"),
    *("missing", "unknown", "nd", "n.d.", "k.a.", "k. a.", "fehlt"),
    *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#wert!", "#ref!", "#num!", "#name?"),
)
# 1,234 and 1.234 fit both notations.
POINT_NOTATION = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
COMMA_NOTATION = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?$"
DECORATION = r"[^0-9.,+\-]|\d-$"
REWRITES = (
    (r"^[$€£¥]\s*|\s*[%$€£¥]$", ""),
    (r"^\(\s*[$€£¥]?([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2"),
    (r"^([+-])\s*[$€£¥]?", r"\1"),
    (r"^([+-]?\d{1,3})[ '’](\d{3})(?:[ '’](\d{3}))?(?:[ '’](\d{3}))?([.,]\d*)?$", r"\1\2\3\4\5"),
)


@dataclass(frozen=True)
class Numerals:
    """Cells stripped to digits and marks, with the notations that each one fits."""

    texts: pa.Array
    missing: np.ndarray
    point: np.ndarray
    comma: np.ndarray

    @property
    def valid(self) -> np.ndarray:
        return self.point | self.comma

    @property
    def ambiguous(self) -> np.ndarray:
        return self.point & self.comma & matches(self.texts, r"[.,]")

    def evident_marks(self) -> set[str]:
        """The decimal marks of the cells that fit only one notation."""
        only = {".": self.point & ~self.comma, ",": self.comma & ~self.point}
        return {mark for mark, cells in only.items() if cells.any()}

    def values(self, decimal: str) -> np.ndarray:
        """Floats, NaN for what is no number. `decimal` settles the ambiguous cells only."""
        as_comma = self.comma & ~self.point if decimal == "." else self.comma
        texts = pc.replace_substring(self.texts, ",", "")
        if as_comma.any():
            swapped = pc.replace_substring(pc.replace_substring(self.texts, ".", ""), ",", ".")
            texts = pc.if_else(as_comma, swapped, texts)
        return pc.if_else(self.valid, texts, "nan").cast(pa.float64()).to_numpy(zero_copy_only=False)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def read_numerals(cells: pa.Array) -> Numerals:
    texts = pc.utf8_trim_whitespace(cells)
    foreign = pc.invert(pc.string_is_ascii(texts))
    if pc.any(foreign).as_py():  # full-width digits, no-break spaces, the typographic minus
        plain = [
            unicodedata.normalize("NFKC", text).replace("\u2212", "-")
            for text in texts.filter(foreign).to_pylist()
        ]
        texts = pc.replace_with_mask(texts, foreign, pa.array(plain, pa.string()))
    texts = pc.ascii_lower(texts)
    missing = pc.is_in(texts, pa.array(MISSING_MARKS)).to_numpy(zero_copy_only=False)
    decorated = matches(texts, DECORATION)
    if decorated.any():
        rewritten = texts.filter(decorated)
        for pattern, replacement in REWRITES:
            rewritten = pc.replace_substring_regex(rewritten, pattern, replacement)
        texts = pc.replace_with_mask(texts, pa.array(decorated), rewritten)
    return Numerals(texts, missing, matches(texts, POINT_NOTATION), matches(texts, COMMA_NOTATION))


def find_notation(sample: pa.Table, stated: str | None, point_is_usual: bool) -> tuple[str | None, list[int]]:
    """The decimal mark, if the columns show one and agree, and the columns in which `1,3` is two choices."""
    marks: dict[int, set[str]] = {}
    ticks: dict[int, list[list[int]]] = {}
    for position, cells in enumerate(sample.columns):
        if is_number(cells):
            continue
        numerals = read_numerals(pc.unique(cells))
        if ticked := _ticks(numerals.texts.filter(~numerals.missing)):
            ticks[position] = ticked
        if 2 * numerals.valid.sum() > (~numerals.missing).sum():
            marks[position] = numerals.evident_marks()
    elsewhere = {stated} if stated else {mark for at in marks.keys() - ticks.keys() for mark in marks[at]}
    uses_points = elsewhere == {"."} or (not elsewhere and point_is_usual)
    lists = [
        position
        for position, ticked in ticks.items()
        if elsewhere == {"."} or max(map(len, ticked)) > 2 or (uses_points and _recur(ticked))
    ]
    shown = {mark for position in marks.keys() - set(lists) for mark in marks[position]}
    return stated or (shown.pop() if len(shown) == 1 else None), lists


def _ticks(texts: pa.Array) -> list[list[int]]:
    """Each cell's choices, if that is what they can be: from 1, ticked once, and in order or recurring."""
    if not matches(texts, r"^(-\d+|[1-9]\d?(, ?[1-9]\d?)*)$").all() or not matches(texts, ",").any():
        return []
    lists = [list(map(int, text.split(","))) for text in texts.to_pylist()]
    is_plausible = all(one == sorted(one) for one in lists) or _recur(lists)
    return lists if is_plausible and all(len(set(one)) == len(one) for one in lists) else []


def _recur(lists: list[list[int]]) -> bool:
    """Choices mostly turn up in first place too. Half grades end in 5."""
    later, first = {tick for one in lists for tick in one[1:]}, {one[0] for one in lists}
    return 2 * len(later & first) >= len(later) and later != {5}
