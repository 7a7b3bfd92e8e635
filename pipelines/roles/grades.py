"""The order of a label's classes, as far as their own numbers or words tell it. Never the alphabet's."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipelines.roles import grade_words
from pipelines.roles.words import NEGATIONS, listed, plain

FEWEST_GRADES = 3
MOST_GRADES = 101
ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NUMERAL = r"(?P<number>(?:(?<!\w)-)?\d+(?:[.,]\d+)?|(?<![^\W_])(?:[ivx]+(?=[a-d]?\d?\b)))"
NUMBERED = re.compile(rf"(?P<prefix>\D*?){_NUMERAL}(?P<part>[a-d]\d?\b|\+)?(?P<rest>.*)")
BAND = re.compile(r"(?P<side>[<≤>≥])?=? ?(?P<start>\d+(?:\.\d+)?)(?P<end> ?(?:[-\u2013]|to) ?[\d.]+|\+)?\D*")
NON_INVASIVE = re.compile(r"(?i)([cpy]{0,2}t)(a|is)")  # these lie between T0 and T1
SURVEY_CODE = re.compile(r"[7-9]|9+[7-9]|77+|88+")


@dataclass(frozen=True)
class Grading:
    """A `scale` runs from lowest to highest. It has any grades that are skipped, and lacks such classes as
    `unknown`. It is empty if the order cannot be told."""

    scale: tuple[str, ...] = ()
    is_proposed: bool = False


@dataclass(frozen=True)
class Numbered:
    name: str
    prefix: str
    value: float
    is_roman: bool
    part: str  # the `a` of 2a
    rest: str


def find_grading(column: str, classes: Sequence[str]) -> Grading:
    grades = [name for name in classes if not is_outside(name)]
    if len(grades) < 2 or len(classes) > MOST_GRADES:
        return Grading()
    found = (
        _by_bands(grades)
        or _by_numbers(column, classes)
        or _by_words({name: name for name in grades})
        or _by_signs(grades)
        or _by_letters(column, grades)
        or Grading()
    )
    is_long_enough = len(set(found.scale) & set(classes)) >= FEWEST_GRADES
    return Grading(found.scale, found.is_proposed and is_long_enough)


def is_outside(name: str) -> bool:
    """Whether the class says that there is no grade."""
    return bool(grade_words.OUTSIDE.fullmatch(plain(name).lstrip("0123456789 ")))


def _by_numbers(column: str, classes: Sequence[str]) -> Grading | None:
    has_ten = "ix" in map(plain, classes)  # else X says that the grade is unknown
    read = [_numbered(name) for name in classes if not is_outside(name) or (has_ten and plain(name) == "x")]
    unnumbered = [name for name in classes if not is_outside(name) and not _numbered(name)]
    if len(unnumbered) > 1 or (unnumbered and not _is_nothing(unnumbered[0])):
        return None
    grades = _without_codes(sorted(filter(None, read), key=lambda one: (one.value, one.part)), column)
    prefixes = {one.prefix for one in grades if one.prefix or one.value}  # a bare 0 may stand before G1
    if len(prefixes) != 1 or len({(one.value, one.part) for one in grades}) < len(grades):
        return None
    prefix, names = prefixes.pop(), [one.name for one in grades]
    worded = _by_words({one.name: one.rest for one in grades})
    if worded and list(worded.scale) not in (names, names[::-1]):
        return worded  # the numbers are mere codes
    has_form = any(one.is_roman or one.part for one in grades) and not prefix
    has_prefix = grade_words.GRADE_PREFIX.fullmatch(prefix) and grades[-1].value <= grade_words.TOP_PREFIXED
    is_proposed = (
        grade_words.names_a_scale(column)
        or grade_words.names_a_scale(prefix)
        or worded is not None
        or (
            bool(has_form or has_prefix)
            and not grade_words.NUMBERING.search(plain(column))
            and not grade_words.UNORDERED.search(plain(column))
        )
    )
    return Grading((*unnumbered, *_with_skipped(grades)), is_proposed)


def _numbered(name: str) -> Numbered | None:
    if early := NON_INVASIVE.fullmatch(name):
        return Numbered(name, early[1].lower(), 0, False, early[2].lower(), "")
    match = NUMBERED.fullmatch(unicodedata.normalize("NFKC", name).lower().replace("\N{MINUS SIGN}", "-"))
    if not match or ((is_roman := match["number"].isalpha()) and match["number"] not in ROMAN):
        return None
    value = ROMAN.index(match["number"]) if is_roman else float(match["number"].replace(",", "."))
    return Numbered(name, plain(match["prefix"]), value, is_roman, match["part"] or "", match["rest"])


def _without_codes(grades: list[Numbered], column: str) -> list[Numbered]:
    """9 beside 0 to 4 stands for no grade, as do 99 and a lone -1, and BI-RADS 0."""
    coded = [one for one in grades if not one.is_roman and SURVEY_CODE.fullmatch(f"{one.value:g}")]
    step = _step([one for one in grades if one not in coded]) or 1
    kept: list[Numbered] = []
    for one in grades:
        gap = one.value - kept[-1].value if kept else 0
        if not (one in coded and len(kept) > 1 and (gap > 2 * step or (one.value > 9 and gap % step))):
            kept.append(one)
    if len(kept) > FEWEST_GRADES and kept[0].value < 0 <= kept[1].value:
        return kept[1:]
    return [one for one in kept if one.value or not re.search(r"bi ?rads", f"{plain(column)} {one.prefix}")]


def _step(grades: Sequence[Numbered]) -> int:
    """Between whole numbers, such as 10 on a scale from 0 to 100. Otherwise 0."""
    if any(one.value % 1 or not math.isfinite(one.value) for one in grades):
        return 0
    return math.gcd(*(int(one.value - grades[0].value) for one in grades))


def _with_skipped(grades: list[Numbered]) -> list[str]:
    """Between 1 and 3 there are two steps, whether or not a row has a 2."""
    step = _step(grades)
    step = step if step >= 5 else min(step, 1)
    if not step or (grades[-1].value - grades[0].value) / step >= MOST_GRADES:
        return [one.name for one in grades]
    last, scale = grades[-1], []
    start = re.match(rf"(?i)\D*?(?={_NUMERAL})", last.name)
    for value in range(int(grades[0].value), int(last.value) + 1, step):
        numeral = ROMAN[value].upper() if last.is_roman and value >= 0 else str(value)
        scale += [one.name for one in grades if one.value == value] or [
            f"{start[0] if start else ''}{numeral}"
        ]
    return scale


def _by_words(texts: Mapping[str, str]) -> Grading | None:
    """`texts` has each class's words. Shared ones, as in `low risk` and `high risk`, say nothing."""
    words = {name: plain(text).split() for name, text in texts.items()}
    shared = {word for some in words.values() for word in some if _is_shared(word, list(words.values()))}
    for ladder in grade_words.LADDERS:
        ranks = {
            name: ladder.get(" ".join(some), ladder.get(" ".join(w for w in some if w not in shared), -1))
            for name, some in words.items()
        }
        if min(ranks.values()) >= 0 and len(set(ranks.values())) == len(ranks):
            return Grading(tuple(sorted(ranks, key=ranks.__getitem__)), True)
    return None


def _is_shared(word: str, classes: list[list[str]]) -> bool:
    is_rung = any(word in phrase.split() for ladder in grade_words.LADDERS for phrase in ladder)
    return not is_rung and sum(word in some for some in classes) > 1


def _is_nothing(name: str) -> bool:
    spelled = plain(name)
    return spelled in listed(grade_words.NONE) or spelled.partition(" ")[0] in NEGATIONS


def _by_bands(grades: Sequence[str]) -> Grading | None:
    """Such as <10, 10-20 and >20."""
    bands = [match for name in grades if (match := BAND.fullmatch(name))]
    if len(bands) < len(grades) or sum(bool(one["side"] or len(one["end"] or "") > 1) for one in bands) < 2:
        return None
    sides = {"<": -1, "≤": -1, ">": 1, "≥": 1}
    places = {one.string: (float(one["start"]), sides.get(one["side"], 0)) for one in bands}
    if len(set(places.values())) < len(places):
        return None
    return Grading(tuple(sorted(places, key=places.__getitem__)), any(one["side"] for one in bands))


def _by_signs(grades: Sequence[str]) -> Grading | None:
    """Such as -, + and ++."""
    if sum(set(name) != {"+"} for name in grades) > 1:
        return None
    if all(set(name) == {"+"} or name in ("-", "0") or _is_nothing(name) for name in grades):
        return Grading(tuple(sorted(grades, key=lambda name: name.count("+"))), True)
    return None


def _by_letters(column: str, grades: Sequence[str]) -> Grading | None:
    """A, B and C, if none is skipped: other letters are likelier to be initials."""
    letters = {plain(name).rpartition(" ")[2]: name for name in grades}
    prefixes = {plain(name).rpartition(" ")[0] for name in grades}
    if len(prefixes) > 1 or sorted(letters) != list("abcdefgh"[: len(grades)]):
        return None
    is_named = grade_words.names_a_scale(f"{column} {prefixes.pop()}")
    return Grading(tuple(letters[letter] for letter in sorted(letters)), is_named)
