"""When two pieces of text mean the same name, class or category."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from pipelines.errors import InputError

INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\x1a\u200b\ufeff]")
WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}")
TRUTHS = {
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "0"), "0"),
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar", "1"), "1"),
}
PLAIN_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
STORED_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}|-?(0|[1-9]\d*)\.\d*[1-9]")  # these read back as typed


def tidy(text: str) -> str:
    """The text as a reader sees it: no padding, no invisible characters, accents composed."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """One key for `Sick`, ` sick.` and `SICK`, and for `1` and `1.0`."""
    key = unicodedata.normalize("NFKC", tidy(text)).casefold()
    whole = WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key.removesuffix(".") or key


def fold_truth(text: str) -> str:
    """Also one key for `TRUE` and `1`."""
    return TRUTHS.get(key := fold(text), key)


def cut_short(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def cut_out(text: str, start: int, length: int) -> str:
    return "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))


def shorten(text: str) -> str:
    """A cell or name quoted for a one-line message."""
    return repr(cut_short(text, 40))


def some(texts: Sequence[str], limit: int = 8) -> str:
    return first_few(list(map(shorten, texts[:limit])), limit, len(texts))


def first_few(texts: Sequence[str], limit: int, total: int = 0, between: str = ", ") -> str:
    """With the number of the others. Give the `total` if `texts` are only the first."""
    more = (total or len(texts)) - limit
    return between.join(texts[:limit]) + f" and {more:,} more" * (more > 0)


def matching_names(wanted: str, names: Sequence[str]) -> list[str]:
    if wanted in names:
        return [wanted]
    return [name for name in names if fold(name).replace("_", " ") == fold(wanted).replace("_", " ")]


def spelled_as(wanted: str, names: Sequence[str]) -> str:
    """As `names` have it, if they do."""
    return next(iter(matching_names(wanted, names)), wanted)


def find_name(wanted: str, names: Sequence[str], what: str) -> str:
    """The name that the user means, whatever its case or padding."""
    matches = matching_names(wanted, names)
    if len(matches) == 1:
        return matches[0]
    folded = {fold(name): name for name in names}
    nearest = matches or [folded[key] for key in difflib.get_close_matches(fold(wanted), folded, 1)]
    hint = (
        f"Did you mean {' or '.join(map(shorten, nearest))}?" if nearest else f"There are {some(names, 20)}."
    )
    raise InputError(f"There is no {what} {shorten(wanted)}. {hint}")


@dataclass(frozen=True)
class Categories:
    names: tuple[str, ...]  # in order, each in its commonest spelling
    spelling_codes: np.ndarray
    merged: dict[str, list[str]]  # the other spellings of a name
    spelling_indices: np.ndarray

    @cached_property
    def codes(self) -> np.ndarray:
        """An index into `names` for each row, or -1."""
        return self.spelling_codes.take(self.spelling_indices)

    @property
    def counts(self) -> list[int]:
        return np.bincount(self.codes[self.codes >= 0]).tolist()


@dataclass(frozen=True)
class Distinct:
    """A column as its different cells, so that each is examined only once."""

    cells: pa.Array
    counts: np.ndarray
    indices: np.ndarray  # into `cells`, for each row

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Distinct":
        encoded = column.dictionary_encode().combine_chunks()
        indices = encoded.indices.to_numpy()
        return cls(encoded.dictionary, np.bincount(indices, minlength=len(encoded.dictionary)), indices)


def categorise(
    distinct: Distinct, missing: Iterable[str], key: Callable[[str], str], order: Sequence[str] = ()
) -> Categories:
    """Cells with the same `key` are one category. They are sorted, unless the file gives their `order`."""
    spellings = distinct.cells.to_pylist()
    no_value = {"", *map(fold, missing)}
    groups: dict[str, list[int]] = defaultdict(list)
    for index in np.argsort(-distinct.counts, kind="stable").tolist():
        if fold(spellings[index]) not in no_value:
            groups[key(spellings[index])].append(index)
    members = {tidy(spellings[group[0]]): group for group in groups.values()}
    names = sorted(members)
    if all(PLAIN_NUMBER.fullmatch(name) for name in names):
        names.sort(key=lambda name: float(name.replace(",", ".")))
    elif key is fold_truth:
        names.sort(key=key)
    ranks = {tidy(name): rank for rank, name in enumerate(order)}
    names.sort(key=lambda name: ranks.get(name, len(ranks)))
    codes = np.full(len(spellings), -1)
    merged = {}
    for code, name in enumerate(names):
        codes[members[name]] = code
        if len(members[name]) > 1:
            merged[name] = [spellings[index] for index in members[name] if spellings[index] != name]
    return Categories(tuple(names), codes, merged, distinct.indices)
