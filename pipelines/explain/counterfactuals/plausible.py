"""Which values a feature may be changed to: those that real subjects have, unless the goal says otherwise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.space import ROUNDING_SLACK, FeatureSpace
from pipelines.explain.counterfactuals.zeros import true_zeros
from pipelines.tables.remarks import MISSING_CODES

TAIL = 0.01  # of each class, at either end
FENCE = 3  # in widths of the middle 80%: beyond it lie typing errors, however many
FEW_VALUES = 10  # of a score or a small count, even the rarest are real
APART = 3  # in usual gaps between neighbouring values
CLEAR_OF_ZERO = 0.25  # the 5th percentile over the median: rates and counts, whose 0 is real, come closer
COMMONEST_PLACEHOLDER = 0.75  # a commoner value is the normal state, such as no dose
CODES = (0, *MISSING_CODES)


@dataclass(frozen=True, eq=False)
class Plausible:
    """`low` and `high` have one entry a feature."""

    space: FeatureSpace
    low: np.ndarray
    high: np.ndarray
    extremes: np.ndarray  # the lowest and the highest values that are no placeholders
    placeholders: dict[int, list[float]]  # by feature: numbers that seem to stand for "not measured"

    @classmethod
    def of(cls, space: FeatureSpace, points: np.ndarray, codes: np.ndarray) -> Self:
        """`points` are a sample of the table, with their class `codes`."""
        placeholders, trimmed = {}, np.zeros(len(space.low), bool)
        low, high = space.low.copy(), space.high.copy()
        suspects = _suspects(space, points)
        real = true_zeros(points, suspects, ~space.categorical)
        for feature in np.flatnonzero(~space.categorical).tolist():
            values = _values(space, points, feature)
            if found := [code for code in suspects[feature] if code or feature not in real]:
                placeholders[feature], values = found, np.setdiff1d(values, found)
                low[feature], high[feature] = values[[0, -1]]
            trimmed[feature] = len(values) > FEW_VALUES
        whole = cls(space, low, high, np.array([low, high]), placeholders)
        # Class by class, so that the values of a rare class do not count as outliers.
        measured = whole.measured(points)
        lows, highs = zip(*(_usual_range(measured[codes == code]) for code in np.unique(codes)), strict=True)
        usual = np.fmin.reduce(lows), np.fmax.reduce(highs)
        trimmed &= usual[0] < usual[1]
        return replace(whole, low=np.where(trimmed, usual[0], low), high=np.where(trimmed, usual[1], high))

    def within(self, goal: Goal) -> Self:
        """An end that the goal names holds instead, and a placeholder that it takes in is a real value."""
        space = self.space
        low, high = np.array([goal.ranges.get(name, (None, None)) for name in space.names], dtype=float).T
        placeholders = {
            feature: [
                code
                for code in codes
                if not (low[feature] <= code if code < self.low[feature] else code <= high[feature])
            ]
            for feature, codes in self.placeholders.items()
        }
        # "At least 90", where few reach 90, is open up to the highest value that there is.
        lowest = np.select(
            [high < self.extremes[0], high < self.low], [space.low, self.extremes[0]], self.low
        )
        highest = np.select(
            [low > self.extremes[1], low > self.high], [space.high, self.extremes[1]], self.high
        )
        return replace(
            self,
            low=np.where(np.isnan(low), lowest, low),
            high=np.where(np.isnan(high), highest, high),
            placeholders={feature: codes for feature, codes in placeholders.items() if codes},
        )

    def is_placeholder(self, points: np.ndarray) -> np.ndarray:
        found = np.zeros(points.shape, bool)
        for feature, codes in self.placeholders.items():
            found[..., feature] = np.isin(points[..., feature], codes)
        return found

    def measured(self, points: np.ndarray) -> np.ndarray:
        """With NaN for the placeholders."""
        return np.where(self.is_placeholder(points), np.nan, points)

    def step_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        return (
            np.ceil(self.space.to_steps(self.low) - ROUNDING_SLACK),
            np.floor(self.space.to_steps(self.high) + ROUNDING_SLACK),
        )

    def bounds(self, goal: Goal, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest value that each subject's features may be changed to; NaN if none."""
        space, (low, high) = self.space, self.step_ranges()
        steps = space.to_steps(subjects)
        direction = np.array([goal.directions.get(name, "") for name in space.names])
        low = np.where(direction == "up", np.maximum(low, np.ceil(steps - ROUNDING_SLACK)), low)
        high = np.where(direction == "down", np.minimum(high, np.floor(steps + ROUNDING_SLACK)), high)
        # Nobody can be told to change a value that was never measured.
        unknown = np.isnan(self.measured(subjects))
        stays = np.array([name in goal.fixed for name in space.names]) | unknown | (low > high)
        return np.where(stays, np.nan, space.from_steps(low)), np.where(stays, np.nan, space.from_steps(high))


def _values(space: FeatureSpace, points: np.ndarray, feature: int) -> np.ndarray:
    column = points[~np.isnan(points[:, feature]), feature]
    return np.unique([*column, space.low[feature], space.high[feature]])  # the sample may lack the ends


def _suspects(space: FeatureSpace, points: np.ndarray) -> dict[int, list[float]]:
    """By numeric feature, what its own values make look like placeholders."""
    return {
        feature: _placeholders(_values(space, points, feature), column[~np.isnan(column)])
        for feature, column in enumerate(points.T)
        if not space.categorical[feature]
    }


def _placeholders(values: np.ndarray, column: np.ndarray) -> list[float]:
    """Customary codes at either end of the sorted, distinct `values`, set apart from the rest by a gap."""
    found: list[float] = []
    for inwards in (values, values[::-1]):
        coded = int(np.cumprod(np.isin(inwards, CODES)).sum())
        for count in range(coded, 0, -1):
            codes = (inwards[:count] + 0.0).tolist()  # no negative zero
            is_rare = np.isin(column, codes).sum() <= COMMONEST_PLACEHOLDER * len(column)
            if is_rare and _is_apart(codes[-1], column[~np.isin(column, found + codes)]):
                found += codes
                break
    return sorted(found)


def _is_apart(code: float, others: np.ndarray) -> bool:
    distinct = np.unique(others)
    if len(distinct) < 2:
        return False
    if code < 0 <= distinct[0] and distinct[-1] > 2:  # the only negative value, and no scale from -1 to 1
        return True
    nearest = np.sort(np.abs(distinct - code))[: FEW_VALUES + 1]
    if nearest[0] < APART * np.median(np.diff(nearest)):
        return False
    if code == 0:
        return np.quantile(np.abs(others), 0.05) >= CLEAR_OF_ZERO * np.median(np.abs(others))
    return nearest[0] > np.ptp(distinct) / 2  # a long tail has wide gaps, and may end on 99 by chance


def _usual_range(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = _without_tails(points, 0.1)
    reach = np.where(high > low, FENCE * (high - low), np.inf)
    return _without_tails(np.where((points < low - reach) | (points > high + reach), np.nan, points), TAIL)


def _without_tails(points: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Each column's ends once that share is cut from both. Many times faster than `nanquantile`."""
    ordered, counts = np.sort(points, axis=0), (~np.isnan(points)).sum(axis=0)
    cut, features = (share * counts).astype(int), np.arange(points.shape[1])
    return ordered[cut, features], ordered[counts - 1 - cut, features]
