"""Draw the controls: unflagged rows that go to the experts among the flags."""

from collections.abc import Sequence

import numpy as np

from pipelines.labelled import NO_LABEL, LabelColumn

CONTROLS_PER_STRATUM = 4
# Experts change some labels that the model is sure of, so no row is treated as safe.
BASE_CHANGE_RATE = 0.08


def draw_controls(
    suspicion: np.ndarray, excluded: np.ndarray, count: int, seed: int, labels: Sequence[LabelColumn]
) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the controls and every row's inclusion probability.

    `suspicion` is each row's highest over the label columns. `excluded` marks the rows that are
    reviewed in any case (flags, rows decided earlier): their probability is 1. A row with no label
    in any column is never drawn, and its probability is 0.
    """
    control, probability = np.zeros(len(excluded), bool), excluded.astype(float)
    random = np.random.default_rng(seed)
    for rows, drawn in strata(suspicion, excluded, count, labels):
        control[random.choice(rows, drawn, replace=False)] = True
        probability[rows] = drawn / len(rows)
    return control, probability


def change_chance(suspicion: np.ndarray) -> np.ndarray:
    """A cautious guess, before any answer, of the chance that the panel changes an unflagged label."""
    return np.minimum(BASE_CHANGE_RATE + np.nan_to_num(suspicion), 0.5)


def strata(
    suspicion: np.ndarray, excluded: np.ndarray, count: int, labels: Sequence[LabelColumn]
) -> list[tuple[np.ndarray, int]]:
    """Each stratum's rows and how many to draw: neighbours in given label and suspicion.

    This is Neyman's allocation. A row is drawn in proportion to the spread of its outcome, times
    how far a change would move MCC, which is farther in a small class.
    """
    codes = np.array([label.codes for label in labels])
    rows = np.flatnonzero(~excluded & (codes != NO_LABEL).any(axis=0))
    if count == 0 or len(rows) == 0:
        return []
    if count >= len(rows):
        return [(rows, len(rows))]
    rows = by_likeness(rows, suspicion, labels)
    chance = change_chance(suspicion[rows])
    rarity = np.max([_rarity(column)[rows] for column in codes], axis=0)
    share = _capped_shares(np.sqrt(chance * (1 - chance)) * rarity, count)
    sizes = np.array([len(part) for part in np.array_split(range(count), -(-count // CONTROLS_PER_STRATUM))])
    # No share exceeds 1, so a stratum whose shares add up to n has at least n rows.
    edges = np.searchsorted(np.cumsum(share), np.cumsum(sizes)[:-1] + 1e-6, side="right")
    return list(zip(np.split(rows, edges), sizes.tolist(), strict=True))


def by_likeness(rows: np.ndarray, suspicion: np.ndarray, labels: Sequence[LabelColumn]) -> np.ndarray:
    """`rows`, sorted by given labels and then by suspicion."""
    return rows[np.lexsort((suspicion[rows], *(label.codes[rows] for label in labels)))]


def _rarity(codes: np.ndarray) -> np.ndarray:
    """From 1 for the largest class up to 3, so that one tiny class cannot take all the controls."""
    sizes = np.bincount(codes[codes != NO_LABEL])
    return np.where(codes == NO_LABEL, 1, np.minimum(np.sqrt(sizes.max() / sizes[codes]), 3))


def _capped_shares(leaning: np.ndarray, count: int) -> np.ndarray:
    """Shares in proportion to `leaning` that add up to `count`, none above 1."""
    share = leaning * count / leaning.sum()
    while share.max() > 1:
        free = share < 1
        share[~free] = 1
        share[free] *= (count - (~free).sum()) / share[free].sum()
    return share
