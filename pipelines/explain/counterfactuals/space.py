"""The values that a table's features can take, and how far apart two subjects are.

A point is a subject as one row of the matrix that `Columns` makes.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.models.columns import Columns

STEPS_PER_SPREAD = 1000  # further decimals would only make a change harder to read
ROUNDING_SLACK = 1e-6  # in steps: 0.3 / 0.1 is not quite 3


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Each array has one entry a feature. Allowed values are `low` plus whole multiples of `step`."""

    columns: Columns
    categorical: np.ndarray
    low: np.ndarray
    high: np.ndarray
    step: np.ndarray
    decimals: np.ndarray
    centre: np.ndarray
    spread: np.ndarray  # the median absolute deviation: DiCE's unit of distance

    @classmethod
    def of(cls, features: pd.DataFrame) -> "FeatureSpace":
        columns = Columns.of(features)
        categorical = columns.is_categorical
        summaries = [_summarise(column[~np.isnan(column)]) for column in columns.to_matrix(features).T]
        low, high, step, decimals, centre, spread = np.array(summaries).T
        step[categorical] = 1
        return cls(columns, categorical, low, high, step, decimals.astype(int), centre, spread)

    @property
    def names(self) -> list[str]:
        return list(self.columns.names)

    @property
    def coarse(self) -> np.ndarray:
        """Features with too few values to be searched by degrees: categories, scores and small counts."""
        return self.categorical | (self.step >= self.spread)

    def outside(self, points: np.ndarray) -> np.ndarray:
        """Which numbers lie beyond anything in the table."""
        slack = 0.99 * 10.0**-self.decimals
        return ~self.categorical & ((points < self.low - slack) | (points > self.high + slack))

    def to_steps(self, points: np.ndarray) -> np.ndarray:
        return (points - self.low) / self.step

    def from_steps(self, steps: np.ndarray) -> np.ndarray:
        # Dividing a whole number by a power of ten gives the very float that its text would be read as.
        power = 10.0**self.decimals
        return np.rint((self.low + steps * self.step) * power) / power + 0.0  # no negative zero

    def gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Numbers count in units of their spread; another category counts as one."""
        gaps = np.fmax(np.abs(first - second), 0)  # a missing value is no distance away
        return np.where(self.categorical, gaps > 0, gaps / self.spread)

    def distance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.gaps(first, second) @ np.ones(len(self.spread))

    def embed(self, points: np.ndarray) -> np.ndarray:
        """Coordinates in which straight-line distance finds similar subjects."""
        numbers = np.nan_to_num((points - self.centre) / self.spread)[:, ~self.categorical]
        indicators = [
            np.sqrt(0.5) * (points[:, [feature]] == np.arange(self.high[feature] + 1))
            for feature in np.flatnonzero(self.categorical)
        ]
        return np.hstack([numbers, *indicators], dtype=np.float32)


def changed(subjects: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (points != subjects) & ~np.isnan(subjects)


def _summarise(values: np.ndarray) -> tuple[float, float, float, int, float, float]:
    if not len(values):
        return 0, 0, 1, 0, 0, 1
    centre = np.median(values)
    # A column with one dominant value has no median deviation.
    spread = np.median(np.abs(values - centre)) or values.std() or 1.0
    step, decimals = _precision(np.unique(values), spread)
    power = 10.0**decimals
    low, high = (
        np.ceil(values.min() * power - ROUNDING_SLACK) / power,
        np.floor(values.max() * power + ROUNDING_SLACK) / power,
    )
    return low, high, step, decimals, centre, spread


def _precision(values: np.ndarray, spread: float) -> tuple[float, int]:
    """The coarsest grid that holds every value: 1 for counts, 0.25 for quarter points, 5 for 0, 5, 10."""
    finest = max(int(np.ceil(np.log10(STEPS_PER_SPREAD / spread))), 0)
    for decimals in range(finest + 1):
        scaled = values * 10.0**decimals
        if np.abs(scaled).max() < 2**53 and np.allclose(scaled, np.rint(scaled), rtol=1e-12, atol=0):
            return (np.gcd.reduce(np.rint(scaled - scaled[0]).astype(np.int64)) or 1) / 10**decimals, decimals
    return 10.0**-finest, finest
