"""Real subjects: the measure of what is plausible."""

from functools import cached_property

import numpy as np

from pipelines.explain.counterfactuals.space import FeatureSpace

ORDINARY = 0.95  # the share of real subjects that do not count as isolated
GAUGES = 200  # real subjects whose isolation is measured


class RealSubjects:
    def __init__(self, space: FeatureSpace, points: np.ndarray) -> None:
        self.space, self.points = space, points
        embedded = space.embed(points)
        self._terms = np.vstack([-2 * embedded.T, (embedded**2).sum(axis=1)])

    def nearest(self, points: np.ndarray, count: int) -> np.ndarray:
        """The real subjects most like each point, as (point, neighbour, feature)."""
        return self.points[np.argsort(self._remoteness(points), axis=1)[:, :count]]

    def distance_from(self, points: np.ndarray) -> np.ndarray:
        return self.space.distance(points, self.points[self._remoteness(points).argmin(axis=1)])

    def isolation(self, points: np.ndarray) -> np.ndarray:
        """Like `distance_from`, but a point that is among the real subjects does not find itself."""
        two = self.points[np.argpartition(self._remoteness(points), 1, axis=1)[:, :2]]
        distances = self.space.distance(points[:, None], two)
        return np.where(distances[:, 0] > 0, distances[:, 0], distances[:, 1])

    @cached_property
    def ordinary_isolation(self) -> float:
        return float(np.quantile(self.isolation(self.points[:: len(self.points) // GAUGES + 1]), ORDINARY))

    def _remoteness(self, points: np.ndarray) -> np.ndarray:
        """Squared distances, less a constant for each point that does not affect their order."""
        return np.column_stack([self.space.embed(points), np.ones(len(points), np.float32)]) @ self._terms


def typical_values(space: FeatureSpace, real: np.ndarray, quantiles: tuple[float, ...]) -> np.ndarray:
    """A row for each quantile of each feature. Coarse features give their commonest values instead."""
    values = np.full((len(quantiles), real.shape[1]), np.nan)
    for feature, column in enumerate(real.T):
        column = column[~np.isnan(column)]
        distinct, counts = np.unique(column, return_counts=True)
        if space.coarse[feature] or len(distinct) <= len(quantiles):
            values[: len(distinct), feature] = distinct[np.argsort(-counts, kind="stable")][: len(quantiles)]
        else:
            values[:, feature] = np.quantile(column, quantiles)
    return values
