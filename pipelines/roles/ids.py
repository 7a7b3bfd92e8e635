"""Running numbers and unique codes, as against measurements that happen to differ in every row."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import chdtrc, pdtr

from pipelines.inputs.sensors.layout import SUBJECT_NAME
from pipelines.roles.codes import Codes
from pipelines.roles.words import words_of
from pipelines.tables.spellings import shorten

NEAR = 4  # steps between two numbers that count as close
FEWEST_ROWS = 5
NAMED_REPEATS = 3


def is_id(codes: Codes, labels: Sequence[np.ndarray]) -> bool | Literal["perhaps"]:
    """Whether it names rows, although a few of its values may come twice."""
    if codes.repeats > 0.25 * codes.filled or codes.filled < len(codes.table) / 2:
        return False
    if codes.has_id_name or SUBJECT_NAME.fullmatch(words_of(codes.name)):
        return True
    if len(codes.sizes) < FEWEST_ROWS:
        return False
    if codes.numbers is None:
        return codes.is_written_as_code and len(codes.sizes) > 2 * FEWEST_ROWS
    steps = np.diff(codes.numbers)
    if codes.is_in_order and not codes.repeats and (steps == 1).all():
        return True
    # A measurement hits the same number about as often as the next one. A numbering never does.
    places = np.r_[0, np.cumsum(steps)] / np.gcd.reduce(steps.clip(max=2**62).astype(np.int64))
    close = np.searchsorted(places, places + NEAR, "right") - np.arange(1, len(places) + 1)
    expected = close.sum() / (2 * NEAR)
    unlikely = 1e-3 if codes.is_in_order else 1e-5
    avoids_ties = codes.repeats <= expected / 2 and pdtr(codes.repeats, expected) < unlikely
    if avoids_ties and (expected > 0.2 * len(places) or codes.is_in_order):
        return True
    if not avoids_ties and has_many_repeats(codes):
        return False
    if codes.is_written_as_code:
        return True
    if codes.repeats > 1 and not avoids_ties and pdtr(codes.repeats - 1, expected) < 0.99:
        return False  # it has the ties that chance would give a measurement
    if not (codes.has_fixed_width or (codes.is_flat and (avoids_ties or codes.is_in_order))):
        return False
    if (avoids_ties or codes.has_fixed_width) and not any(_bears_on(codes.rows, label) for label in labels):
        return True
    return "perhaps" if codes.is_in_order else False


def counts_within(codes: Codes, label: np.ndarray) -> bool:
    """A running number that starts again with each class, as when one sheet a class has been stacked."""
    if codes.numbers is None or codes.filled < len(label) or len(codes.sizes) < 2 * FEWEST_ROWS:
        return False
    restarts = np.diff(codes.numbers[codes.rows]) != 1
    return bool(restarts.sum() <= label.max() and np.diff(label)[restarts].all())


def has_many_repeats(codes: Codes) -> bool:
    """More than slips would explain."""
    return codes.repeats > max(NAMED_REPEATS if codes.filled > 50 else 1, codes.filled / 100)


def id_flaws(codes: Codes) -> str:
    """The lines that keep it from naming every row, or nothing."""
    table, flaws = codes.table, []
    if codes.filled == len(table) and not codes.repeats:
        return ""
    cells = table.text(codes.name).str.strip()
    repeated = cells[cells.duplicated() & (cells != "")]
    for second, cell in repeated[:NAMED_REPEATS].items():
        first = (cells == cell).argmax()
        flaws.append(f"{shorten(cell)} is on {table.place(first)} and again on {table.place(second)}")
    if len(repeated) > NAMED_REPEATS:
        flaws.append(f"{len(repeated) - NAMED_REPEATS:,} more repeat")
    if (blank := cells == "").any():
        flaws.append(f"{table.place(blank.argmax())} has none")
    return "; ".join(flaws)


def _bears_on(ranks: np.ndarray, label: np.ndarray) -> bool:
    """The Kruskal-Wallis test."""
    known = (ranks >= 0) & (label >= 0)
    ranks, sizes = ranks[known].astype(float), np.bincount(label[known])
    if np.count_nonzero(sizes) < 2 or not ranks.var():
        return False
    sums = np.bincount(label[known], ranks - ranks.mean())
    return bool(chdtrc(np.count_nonzero(sizes) - 1, (sums**2 / sizes.clip(1)).sum() / ranks.var()) < 0.01)
