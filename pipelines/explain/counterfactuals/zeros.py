"""Zeros that mean "none", although a gap sets them apart as it does those that mean "not measured"."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

FEWEST_ROWS = 15
NEAR = 0.5  # the 5th percentile over the median; of a body measurement it is more
MOST_PREDICTORS = 50


def true_zeros(points: np.ndarray, suspects: Mapping[int, Sequence[float]], numeric: np.ndarray) -> set[int]:
    """Of the features whose `suspects` include 0, those where it is a value like any other."""
    asked = [feature for feature, codes in suspects.items() if 0 in codes]
    if not asked:
        return set()
    # Without any suspect, since tests that were left out together would vouch for each other.
    measured = points.astype(float)
    for feature, codes in suspects.items():
        measured[np.isin(measured[:, feature], codes), feature] = np.nan
    ranks = (pd.DataFrame(measured).rank(pct=True) - 0.5).fillna(0).to_numpy()
    real = set()
    for feature in asked:
        known, zero = ~np.isnan(measured[:, feature]), points[:, feature] == 0
        values = measured[known, feature]
        if len(values) < FEWEST_ROWS or values.min() <= 0:
            continue
        others = ranks[:, numeric & (np.arange(len(numeric)) != feature)]
        is_near = np.quantile(values, 0.05) < NEAR * np.median(values)
        if _is_counted(values) or (is_near and _continue_the_trend(others, ranks[:, feature], known, zero)):
            real.add(feature)
    return real


def _is_counted(values: np.ndarray) -> bool:
    """A count over a length or a time clusters at once, twice and three times its smallest value."""
    multiples = values / np.median(values[values < 1.5 * values.min()])
    small = multiples[multiples < 3.5]
    has_each = {1, 2, 3} <= set(np.round(small))
    return bool(len(small) >= FEWEST_ROWS and has_each and np.cos(2 * np.pi * small).mean() > 0.5)


def _continue_the_trend(others: np.ndarray, ranks: np.ndarray, known: np.ndarray, zero: np.ndarray) -> bool:
    """Rows without a contraction resemble those with few. Rows without a test resemble everyone."""
    if zero.sum() < FEWEST_ROWS or not others.shape[1]:
        return False
    others = others - others[known].mean(axis=0)
    others = others[:, np.argsort(-np.abs(ranks @ others))[:MOST_PREDICTORS]]
    gram = others[known].T @ others[known] + np.eye(others.shape[1])
    expected = others @ np.linalg.solve(gram, others[known].T @ ranks[known])
    lowest = expected[known & (ranks <= np.quantile(ranks[known], 0.25))].mean()
    error = expected.std() * np.sqrt(1 / zero.sum() + 1 / known.sum())
    return bool(expected[zero].mean() < min(0.75 * lowest, -4 * error))
