"""The column whose values each gather one subject's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipelines.inputs.sensors.layout import SUBJECT_NAME
from pipelines.roles.codes import Codes
from pipelines.roles.words import words_of
from pipelines.tables.table import Table

FEWEST_SUBJECTS, SOME_SUBJECTS, MANY_SUBJECTS = 5, 10, 20  # the fewest fill the folds
FEWEST_PAIRS = 8
FEW_ROWS, SOME_ROWS = 7, 20  # of one subject; the more a value has, the likelier it is a site or a category
# How much closer than others the rows of one value are, as a share of the distance between any two rows.
SLIGHT, CLEAR, STRONG = 0.06, 0.2, 0.33
BEYOND_CHANCE, WORTH_ASKING = 5, 3  # standard errors
MOST_PAIRS = 2000
MOST_COMPARED = 40


class Likeness(NamedTuple):
    """Of the rows that share a value."""

    overall: float = 0
    without_best: float = 0  # one column may merely spell the same thing differently
    fixed: int = 0  # columns in which they do not differ at all
    label: float = 0
    suspected: float = 0  # `without_best` on the weaker evidence that a small table can give


class Subjects(NamedTuple):
    group: str | None = None
    others: Sequence[str] = ()  # further names for the subject, or for a part of it
    doubtful: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Comparison:
    """Measures likeness in the columns `names`."""

    table: Table
    names: Sequence[str]
    labels: Sequence[np.ndarray]

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        """Categories as codes; numbers as standard scores within their class, as a class is alike anyway."""
        columns = {}
        for name in self.names[:: 1 + len(self.names) // MOST_COMPARED]:
            if self.table.column(name).kind == "category":
                columns[name] = self.table.distinct(name).indices
            elif self.table.column(name).kind == "number":
                numbers = self.table.column(name).numbers
                known = numbers[~np.isnan(numbers)]
                known = known[:: 1 + len(known) // 5000]
                scores = pd.Series(numbers.clip(*np.quantile(known, [0.01, 0.99])))
                for label in self.labels[:1]:
                    scores -= scores.groupby(label).transform("mean")
                columns[name] = scores.to_numpy()
        return columns

    def likeness(self, codes: Codes, among: np.ndarray | None = None) -> Likeness:
        """Rows of one value are set against rows of the next, which a measurement makes just as alike."""
        random = np.random.default_rng(0)
        rows = random.permutation(np.arange(len(self.table)) if among is None else among)
        rows = rows[codes.rows[rows] >= 0]
        rows = rows[np.argsort(codes.rows[rows], kind="stable")]
        values = codes.rows[rows]
        places = random.permutation(np.flatnonzero(values[:-1] == values[1:]))[:MOST_PAIRS]
        if len(places) < FEWEST_PAIRS or values[0] == values[-1]:
            return Likeness()
        after = np.searchsorted(values, values[places], "right")
        beside = np.where(after < len(rows), after, np.searchsorted(values, values[places]) - 1)
        first, last = (np.searchsorted(values, values[beside], side) for side in ("left", "right"))
        pairs = rows[places], rows[[places + 1, random.integers(first, last)]]
        anyone = random.choice(rows, len(places))

        def gains(column: np.ndarray, *others: np.ndarray) -> np.ndarray:
            same, next_ones, usual = (_distances(column, pairs[0], other) for other in others)
            known = ~np.isnan(same + next_ones + usual)
            if known.sum() < FEWEST_PAIRS or not usual[known].any():
                return np.zeros(len(places))
            return np.where(known, next_ones - same, 0) / max(usual[known].mean(), same[known].mean())

        baseline = anyone if codes.is_regular and codes.is_in_blocks else pairs[1][1]
        shared = [_sure_mean(gains(label, pairs[1][0], baseline, anyone)) for label in self.labels]
        compared = [column for name, column in self._columns.items() if name != codes.name]
        by_column = np.array([gains(column, *pairs[1], anyone) for column in compared])
        by_column = by_column[by_column.any(axis=-1)] if compared else by_column
        if not len(by_column):
            return Likeness(label=max(shared, default=0))
        means = by_column.mean(axis=1)
        rest = np.delete(by_column, means.argmax(), axis=0) if len(means) > 1 else 0 * by_column
        overall = _sure_mean(by_column.mean(axis=0))
        fixed = int((means > 0.75).sum())
        if not overall and _sure_mean(by_column[means.argmax()]) > 0.75:
            overall = SLIGHT
        sure, suspected = (_sure_mean(rest.mean(axis=0), errors) for errors in (BEYOND_CHANCE, WORTH_ASKING))
        return Likeness(overall, sure, fixed, max(shared, default=0), suspected)


def find_subjects(candidates: Sequence[Codes], comparison: Comparison) -> Subjects:
    sure, doubtful = [], []
    for codes in filter(_could_name_subjects, candidates):
        likeness = comparison.likeness(codes)
        if _has_subject_name(codes) or _is_subject(codes, likeness):
            sure.append((codes, likeness))
        elif _may_be_subject(codes, likeness):
            doubtful.append((likeness.overall, codes.name))
    if not sure:
        return Subjects(doubtful=[max(doubtful)[1]] if doubtful else [])
    best, its = max(sure, key=lambda one: (_has_subject_name(one[0]), round(one[1].overall, 1)))
    rivals = []
    for codes, likeness in sure:
        if codes is best or _lies_within(codes, best):
            continue
        if _lies_within(best, codes):  # the patient, where `best` is the eye; but not the patient's site
            one_each = np.unique(best.rows, return_index=True)[1]
            alike = comparison.likeness(codes, one_each).without_best >= CLEAR
            if alike and not _has_subject_name(best) and len(best.sizes) < FEW_ROWS * len(codes.sizes):
                best, its = codes, likeness
        elif _has_subject_name(codes) == _has_subject_name(best) and likeness.overall > 0.7 * its.overall:
            rivals.append(codes.name)
    if rivals:
        return Subjects(doubtful=[best.name, *rivals])
    return Subjects(best.name, [one.name for one, _ in sure if one is not best and _lies_within(one, best)])


def names_too_few(codes: Codes) -> bool:
    """With two values, a column such as `patient` says who is one."""
    return 2 < len(codes.sizes) < FEWEST_SUBJECTS and _has_subject_name(codes)


def _has_subject_name(codes: Codes) -> bool:
    words = words_of(codes.name)
    is_record = words in ("id", "record id") or codes.table.about(codes.name).is_record
    return is_record or bool(SUBJECT_NAME.fullmatch(words))


def _could_name_subjects(codes: Codes) -> bool:
    if len(codes.sizes) < FEWEST_SUBJECTS or not codes.repeats:
        return False
    if _has_subject_name(codes):
        return True
    if len(codes.sizes) < SOME_SUBJECTS and not _could_list_people(codes):
        return False
    # In a measurement or a list of complaints, a few values are far commoner than the rest.
    largest = max(0.15 * codes.filled, 1.7 * codes.sizes.mean())
    even = codes.company <= 3 * codes.sizes.mean() and codes.sizes.max() <= largest
    return even and codes.filled >= 0.8 * len(codes.table) and codes.repeats >= 0.05 * codes.filled


def _could_list_people(codes: Codes) -> bool:
    """By code, by number, or by name with one's trials after another's."""
    by_name = codes.numbers is None and codes.is_in_blocks and codes.is_regular
    return by_name or codes.is_written_as_code or _is_numbered(codes)


def _is_numbered(codes: Codes) -> bool:
    """From 1 upwards, or with long numbers that lie far apart. A grade or an income could be so too."""
    if codes.numbers is None:
        return False
    steps = np.diff(codes.numbers)
    if codes.numbers[0] >= 10_000:
        return bool(np.median(steps) > 100 and (codes.numbers % 10 > 0).mean() > 0.5)
    laid_out = codes.is_in_blocks or codes.is_regular or len(codes.sizes) >= SOME_SUBJECTS
    return bool(codes.numbers[0] in (0, 1, 101) and (steps == 1).mean() >= 0.8 and laid_out)


def _looks_coded(codes: Codes) -> bool:
    if codes.numbers is None or codes.has_id_name or codes.is_written_as_code:
        return True
    step, (least, most) = np.median(np.diff(codes.numbers)), codes.numbers[[0, -1]]
    if codes.is_in_order or codes.has_fixed_width or (step == 1 and codes.is_regular):
        return True
    counted_up = step <= 2 and (least in (0, 1, 101) or most > 250 or len(codes.sizes) > 100)
    return codes.is_flat and bool(counted_up or 0 <= least < most / 30 > 100)


def _is_subject(codes: Codes, likeness: Likeness) -> bool:
    if len(codes.sizes) < SOME_SUBJECTS or not _looks_coded(codes):
        return False
    many, laid_out = len(codes.sizes) >= MANY_SUBJECTS, codes.is_in_blocks or codes.is_regular
    alike = likeness.overall if laid_out or codes.numbers is not None else likeness.without_best
    # Diagnosis codes share the label too, but they are words that come in no order.
    shares_label = likeness.label >= 0.5 and (laid_out or codes.numbers is not None)
    if codes.company <= FEW_ROWS:
        numbered = codes.numbers is not None or codes.is_written_as_code
        by_design = many and numbered and codes.is_in_blocks and codes.is_regular
        mostly_once = many and codes.is_written_as_code and codes.company < 2
        return alike >= SLIGHT or shares_label or by_design or mostly_once
    if codes.company <= SOME_ROWS and many:
        return (
            likeness.without_best >= (SLIGHT if codes.is_regular else CLEAR)
            or likeness.fixed >= 2
            or shares_label
        )
    return (many or likeness.fixed >= 2) and likeness.without_best >= STRONG


def _may_be_subject(codes: Codes, likeness: Likeness) -> bool:
    many, laid_out = len(codes.sizes) >= MANY_SUBJECTS, codes.is_in_blocks or codes.is_regular
    if many and codes.has_id_name:
        return True
    if _could_list_people(codes):
        if likeness.suspected >= (CLEAR * 0.75 if laid_out or codes.company <= FEW_ROWS else STRONG):
            return True
        if laid_out and likeness.label >= 0.5:
            return True
        by_design = codes.is_regular and (codes.is_in_blocks or codes.is_written_as_code)
        if by_design and len(codes.sizes) >= SOME_SUBJECTS and codes.company <= FEW_ROWS:
            return True
    alike = likeness.without_best >= (SLIGHT if many and codes.is_regular else STRONG) or likeness.fixed >= 3
    return alike and _looks_coded(codes)


def _lies_within(part: Codes, whole: Codes) -> bool:
    pairs = len(pd.unique(part.rows.astype(np.int64) * (len(whole.sizes) + 1) + whole.rows))
    return pairs <= 1.05 * len(part.sizes) + 1


def _distances(column: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    if column.dtype.kind == "f":
        return np.abs(column[rows] - column[others])
    return np.where((column[rows] < 0) | (column[others] < 0), np.nan, column[rows] != column[others])


def _sure_mean(gains: np.ndarray, errors: float = BEYOND_CHANCE) -> float:
    """Nought unless it is far beyond chance."""
    mean = float(gains.mean())
    return mean if mean > errors * gains.std() / np.sqrt(len(gains)) else 0
