"""What a counterfactual has to achieve, and what it may touch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mode
from typing import TYPE_CHECKING

from pipelines.errors import InputError
from pipelines.options import Options, option
from pipelines.roles.words import is_age_or_sex, is_well

if TYPE_CHECKING:
    from pipelines.explain.counterfactuals.cohort import Cohort

LARGEST_VALUE = 1e15


@dataclass(frozen=True)
class Goal(Options):
    """Plain data, which a run stores and pages load without the numeric libraries."""

    desired: str
    probability: float | None = None  # by default it is enough that the desired class is the likeliest
    fixed: Sequence[str] = ()
    ranges: Mapping[str, Sequence[float | None]] = field(default_factory=dict)  # (lowest, highest)
    directions: Mapping[str, str] = field(default_factory=dict)  # "up" or "down"
    proximity: float = option(1.0, "Proximity weight", "Above 1 keeps the changes smaller.", least=0, most=10)
    diversity: float = option(1.0, "Diversity weight", "Above 1 makes them differ more.", least=0, most=10)
    count: int = option(10, "Counterfactuals a subject", least=1, most=30)

    @classmethod
    def usual(cls, cohort: "Cohort", titles: Mapping[str, str] | None = None) -> "Goal":
        """The healthy or negative class, with age and sex fixed, by a column's name or its title."""
        label, names = cohort.label, cohort.space.names
        desired = mode(label.codes.tolist()) if label.positive is None else 1 - label.positive
        # Words matter beyond two classes, or if the user has made the healthy class positive.
        well = [name for name in (label.classes[desired], *label.classes) if is_well(name)]
        fixed = [name for name in names if is_age_or_sex(f"{name} {(titles or {}).get(name, '')}")]
        return cls(
            well[0] if well else label.classes[desired], fixed=fixed if len(fixed) < len(names) else []
        )

    def check(self, cohort: "Cohort") -> None:
        space, classes = cohort.space, cohort.label.classes
        if self.desired not in classes:
            raise InputError(f"{self.desired!r} is not a class. Choose from: {', '.join(classes)}.")
        if classes.index(self.desired) not in cohort.label.codes:
            raise InputError(f"No subject is of class {self.desired!r}. Choose another desired class.")
        if self.probability is not None and not 0 < self.probability < 1:
            raise InputError("The desired probability must lie between 0 and 1, such as 0.8.")
        for name in (*self.fixed, *self.ranges, *self.directions):
            if name not in space.names:
                raise InputError(f"{name!r} is not a feature. Choose from: {', '.join(space.names)}.")
        if set(self.fixed) == set(space.names):
            raise InputError("Every feature is fixed. Let at least one change.")
        for name in (*self.ranges, *self.directions):
            if space.categorical[space.names.index(name)]:
                raise InputError(f"{name!r} holds categories, which have no range or direction.")
        for name, direction in self.directions.items():
            if direction not in ("up", "down"):
                raise InputError(f"The direction of {name!r} must be 'up' or 'down'.")
        for name, ends in self.ranges.items():
            if len(ends) != 2 or not all(end is None or abs(end) <= LARGEST_VALUE for end in ends):
                raise InputError(f"The range of {name!r} must be two finite numbers, lowest first.")
        for name, low, high in zip(space.names, *cohort.plausible.within(self).step_ranges(), strict=True):
            if low > high:
                raise InputError(f"The range of {name!r} holds no value that the column can take. Widen it.")
