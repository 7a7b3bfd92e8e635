"""What the search needs to know of a table. It stays small however many rows the table has."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from pipelines.explain.counterfactuals.neighbours import RealSubjects
from pipelines.explain.counterfactuals.plausible import Plausible
from pipelines.explain.counterfactuals.space import FeatureSpace
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.models.columns import Columns

MOST_PER_CLASS = 400
MOST_COMPARED = 2000
SPACE_ARRAYS = [field.name for field in fields(FeatureSpace) if field.name != "columns"]


@dataclass(frozen=True, eq=False)
class Cohort:
    space: FeatureSpace
    points: np.ndarray  # a sample of the real subjects of each class
    label: LabelColumn  # with the codes of that sample

    @classmethod
    def of(cls, data: LabelledData, label: LabelColumn, seed: int = 0) -> Self:
        space = FeatureSpace.of(data.features)
        order = np.random.default_rng(seed).permutation(len(label.codes))
        by_class = [order[label.codes[order] == code][:MOST_PER_CLASS] for code in range(len(label.classes))]
        rows = np.concatenate(by_class)
        return cls(
            space, space.columns.to_matrix(data.features.iloc[rows]), replace(label, codes=label.codes[rows])
        )

    @cached_property
    def plausible(self) -> Plausible:
        return Plausible.of(self.space, self.points, self.label.codes)

    @cached_property
    def everybody(self) -> RealSubjects:
        """Of all classes, since a counterfactual lies between them."""
        return RealSubjects(self.space, self.points[:: (len(self.points) - 1) // MOST_COMPARED + 1])

    def telling_features(self, code: int) -> np.ndarray:
        """All features, first those whose mean in this class is furthest from their overall mean."""
        filled = np.where(np.isnan(self.points), self.space.centre, self.points)
        offsets = filled[self.label.codes == code].mean(axis=0) - filled.mean(axis=0)
        return np.argsort(-np.abs(offsets) / (filled.std(axis=0) + self.space.step), kind="stable")

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self.space, name) for name in SPACE_ARRAYS} | {
            "points": self.points,
            "codes": self.label.codes,
            "names": np.array([self.label.name, *self.label.classes]),
            "positive": np.array([] if self.label.positive is None else [self.label.positive], int),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], columns: Columns) -> Self:
        name, *classes = arrays["names"].tolist()
        label = LabelColumn(name, tuple(classes), arrays["codes"], *arrays["positive"].tolist())
        return cls(
            FeatureSpace(columns, **{name: arrays[name] for name in SPACE_ARRAYS}), arrays["points"], label
        )
