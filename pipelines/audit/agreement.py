"""How far two raters agree."""

import numpy as np

from pipelines.audit.estimates import DRAWS, Interval
from pipelines.tables.limits import FEW_CLASSES


def cross_table(first: np.ndarray, second: np.ndarray, classes: int) -> np.ndarray:
    """Counts with `first` down the side and `second` along the top."""
    return np.bincount(first * classes + second, minlength=classes**2).reshape(classes, classes)


def cohen_kappa(table: np.ndarray, seed: int = 0) -> Interval | None:
    """None where kappa is undefined: no answers, or all of them one class.

    The interval comes from a Dirichlet posterior over the table, with one imagined item spread over
    its cells. Unlike the textbook formula it keeps a width when two raters happen to agree on all.
    """
    used = table.sum(axis=0) + table.sum(axis=1) > 0
    if used.sum() < 2:
        return None
    table = table[np.ix_(used, used)]
    random = np.random.default_rng(seed)
    if len(table) > FEW_CLASSES:
        return Interval.around(_kappa(table), _sparse_draws(table, random)[None])
    draws = random.standard_gamma(table + 1 / table.size, (1, DRAWS, *table.shape))
    return Interval.around(_kappa(table), _kappa(draws))


def _sparse_draws(table: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Only filled cells are drawn. Among so many the imagined item is all but surely a disagreement."""
    first, second = np.nonzero(table)
    shares = random.dirichlet(np.r_[table[first, second], 1], DRAWS)[:, :-1]
    sides = np.eye(len(table))
    by_chance = ((shares @ sides[first]) * (shares @ sides[second])).sum(axis=1)
    return (shares @ (first == second) - by_chance) / (1 - by_chance)


def _kappa(tables: np.ndarray) -> np.ndarray:
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    by_chance = (shares.sum(axis=-1) * shares.sum(axis=-2)).sum(axis=-1)
    return (np.trace(shares, axis1=-2, axis2=-1) - by_chance) / (1 - by_chance)
