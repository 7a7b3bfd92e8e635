"""Counterfactuals in words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.plausible import Plausible
from pipelines.explain.counterfactuals.search import Found
from pipelines.explain.counterfactuals.space import FeatureSpace, changed
from pipelines.labelled import LabelColumn

CAUTION = "Counterfactuals describe the model, not the effect of a treatment."
REMEDY = "Fix fewer features, widen the ranges or ask for a lower probability."
PLACEHOLDER_REMEDY = "If it is real, give the feature a range that includes it. If not, empty those cells."
ANSWERS = {"yes", "true", "present", "positive", "1"}  # classes that mean nothing without their column's name


@dataclass(frozen=True)
class Change:
    feature: int
    value: str
    difference: str  # such as "+2.1"; empty for a category
    phrase: str


def value_text(space: FeatureSpace, feature: int, value: float) -> str:
    if np.isnan(value):
        return "missing"
    if categories := space.columns.categories[feature]:
        return categories[int(value)]
    # A typed-in value may be finer than its column. Adding zero removes the sign of a negative zero.
    digits = np.format_float_positional(value + 0.0, precision=space.decimals[feature] + 2, trim="-")
    whole, _, fraction = digits.partition(".")
    return f"{whole}.{fraction.ljust(space.decimals[feature], '0')}".rstrip(".")


def range_texts(plausible: Plausible, feature: int) -> list[str]:
    space = plausible.space
    return [value_text(space, feature, space.from_steps(end)[feature]) for end in plausible.step_ranges()]


def placeholder_note(plausible: Plausible, names: Mapping[str, str]) -> str:
    columns = plausible.space.names
    listed = "; ".join(
        f"{in_a_list([f'{code:g}' for code in codes])} in {names.get(columns[feature], columns[feature])}"
        for feature, codes in plausible.placeholders.items()
    )
    return listed and (
        f"Taken for “not measured”, being far from all other values: {listed}. No counterfactual changes "
        "such a value or asks for it, but the model reads it as a number."
    )


def percent(probability: float) -> str:
    """Never 0% or 100%: no model is that sure."""
    return "under 1%" if probability < 0.005 else "over 99%" if probability >= 0.995 else f"{probability:.0%}"


def outcome(label: LabelColumn, desired: int) -> tuple[int, str]:
    """The class whose probability readers follow, and its name. With two classes it is the positive one."""
    code = desired if label.positive is None else label.positive
    name = label.classes[code]
    if label.positive is not None and name.lower() in ANSWERS:
        return code, label.name
    return code, f"{label.name} “{name}”"


def describe_changes(
    space: FeatureSpace, subject: np.ndarray, point: np.ndarray, names: Mapping[str, str]
) -> list[Change]:
    """`names` holds display names for the columns that have one."""
    changes = []
    for feature in np.flatnonzero(changed(subject, point)).tolist():
        column = space.names[feature]
        name, value = names.get(column, column), value_text(space, feature, point[feature])
        if space.categorical[feature]:
            before = value_text(space, feature, subject[feature])
            changes.append(Change(feature, value, "", f"{name} {value} instead of {before}"))
        else:
            amount = f"{abs(point[feature] - subject[feature]):.{space.decimals[feature]}f}"
            sign, word = ("+", "higher") if point[feature] > subject[feature] else ("−", "lower")
            changes.append(Change(feature, value, sign + amount, f"{name} {amount} {word}"))
    return changes


def in_a_list(phrases: list[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def sentence(changes: list[Change], outcome_name: str, before: float, after: float) -> str:
    listed = in_a_list([change.phrase for change in changes])
    verb = "falls" if after < before else "rises"
    return (
        f"With {listed}, the probability of {outcome_name} {verb} from {percent(before)} to {percent(after)}."
    )


def shortage(found: Found, wanted: int) -> str:
    """Says so if there are fewer counterfactuals than were asked for, and whether more could exist."""
    count = len(found.points)
    if not found.needed or count >= wanted:
        return ""
    amount = {0: "No counterfactual", 1: "Only 1 counterfactual"}.get(count, f"Only {count} counterfactuals")
    if found.exhaustive:
        verdict = f"{'exist' if count > 1 else 'exists'} within these limits: every combination was tried"
    else:
        verdict = f"{'were' if count > 1 else 'was'} found within these limits"
    return f"{amount} {verdict}."


def limits(goal: Goal, names: Mapping[str, str]) -> str:
    parts = [f"Desired class “{goal.desired}”"]
    if goal.probability is not None:
        parts[0] += f" with a probability of at least {100 * goal.probability:g}%"
    fixed = ", ".join(names.get(column, column) for column in goal.fixed)
    parts.append(f"fixed: {fixed}" if fixed else "no feature is fixed")
    for column, (low, high) in goal.ranges.items():
        ends = [f"{word} {end:g}" for word, end in (("at least", low), ("at most", high)) if end is not None]
        parts.append(f"{names.get(column, column)} {' and '.join(ends)}")
    parts += [f"{names.get(column, column)} only {way}" for column, way in goal.directions.items()]
    if (goal.proximity, goal.diversity) != (1, 1):
        parts.append(f"proximity weight {goal.proximity:g}, diversity weight {goal.diversity:g}")
    return "; ".join(parts) + "."
