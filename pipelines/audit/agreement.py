"""How far two raters agree."""

import numpy as np

from pipelines.audit.estimates import DRAWS, Interval
from pipelines.labelled import OFF_SCALE
from pipelines.tables.limits import FEW_CLASSES


def cross_table(first: np.ndarray, second: np.ndarray, classes: int) -> np.ndarray:
    """Counts with `first` down the side and `second` along the top."""
    return np.bincount(first * classes + second, minlength=classes**2).reshape(classes, classes)


def cohen_kappa(table: np.ndarray, seed: int = 0, ranks: np.ndarray | None = None) -> Interval | None:
    """None where kappa is undefined: no answers, or all of them one class.

    With `ranks` it has quadratic weights, and leaves out the classes that are off the scale. A grade that
    nobody chose still counts as a step.

    The interval comes from a Dirichlet posterior over the table, with one imagined item spread over
    its cells. Unlike the textbook formula it keeps a width when two raters happen to agree on all.
    """
    if ranks is not None:
        table = table * np.outer(ranks != OFF_SCALE, ranks != OFF_SCALE)
    used = table.sum(axis=0) + table.sum(axis=1) > 0
    if used.sum() < 2:
        return None
    table = table[np.ix_(used, used)]
    weights = 1 - np.eye(len(table)) if ranks is None else (ranks[used, None] - ranks[used]) ** 2
    random = np.random.default_rng(seed)
    if len(table) > FEW_CLASSES and ranks is None:
        return Interval.around(_kappa(table, weights), _sparse_draws(table, random)[None])
    imagined = [np.full(table.shape, 1 / table.size)]
    if ranks is not None:
        # Spread evenly it is mostly a far miss, which weighs so much that the upper limit would be too low.
        imagined.append(np.eye(len(table)) / len(table))
    draws = [_kappa(random.standard_gamma(table + each, (DRAWS, *table.shape)), weights) for each in imagined]
    return Interval.around(_kappa(table, weights), np.array(draws))


def _sparse_draws(table: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Only filled cells are drawn. Among so many the imagined item is all but surely a disagreement."""
    first, second = np.nonzero(table)
    shares = random.dirichlet(np.r_[table[first, second], 1], DRAWS)[:, :-1]
    sides = np.eye(len(table))
    by_chance = ((shares @ sides[first]) * (shares @ sides[second])).sum(axis=1)
    return (shares @ (first == second) - by_chance) / (1 - by_chance)


def _kappa(tables: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` say how much each disagreement counts."""
    by_chance = (tables.sum(axis=-1) @ weights * tables.sum(axis=-2)).sum(axis=-1) / tables.sum(axis=(-2, -1))
    return 1 - np.tensordot(tables, weights, 2) / by_chance
