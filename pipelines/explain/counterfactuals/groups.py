"""The global analysis in numbers: affected subjects, their counterfactuals and healthy subjects compared."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from pipelines.errors import InputError
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.explain.counterfactuals.space import changed
from pipelines.explain.counterfactuals.wording import REMEDY
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData

COMPARISONS = (("affected", "healthy"), ("affected", "counterfactuals"), ("counterfactuals", "healthy"))
SMALLEST_GROUP = 3
LARGEST_GROUP = 5000  # more subjects would take minutes and hardly move an effect size


@dataclass(frozen=True, eq=False)
class Groups:
    values: dict[str, pd.DataFrame]  # by group: the numeric features that may change, indexed by table row
    usage: pd.Series  # by feature: the share of all counterfactuals that change it
    mispredicted: int
    without_counterfactuals: int


def affected_rows(label: LabelColumn, desired: int, predicted: np.ndarray) -> np.ndarray:
    """Correctly predicted subjects of the other classes. `predicted` holds held-out class codes."""
    return np.flatnonzero((label.codes == predicted) & (label.codes != desired) & (label.codes != NO_LABEL))


def sampled(rows: np.ndarray, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(rows)[:LARGEST_GROUP])


def healthy_rows(data: LabelledData, label: LabelColumn, desired: int, predicted: np.ndarray) -> np.ndarray:
    healthy = (label.codes == desired) & (predicted == desired)
    for other in other_conditions(data, label, desired):
        healthy &= (other.codes != other.positive) & (other.codes != NO_LABEL)
    return np.flatnonzero(healthy)


def other_conditions(data: LabelledData, label: LabelColumn, desired: int) -> list[LabelColumn]:
    """The other label columns in which a healthy subject must be negative."""
    if desired == label.positive:
        return []
    return [other for other in data.labels if other.name != label.name and other.positive is not None]


def gather(
    data: LabelledData, label: LabelColumn, search: Search, predicted: np.ndarray, found: Mapping[int, Found]
) -> Groups:
    """`found` holds the counterfactuals of the `sampled` ones of `affected_rows`."""
    space = search.space
    solved = {row: result for row, result in sorted(found.items()) if len(result.points)}
    healthy = sampled(healthy_rows(data, label, search.desired, predicted), search.seed)
    if len(healthy) < SMALLEST_GROUP:
        raise InputError(
            f"Only {len(healthy)} healthy subjects are predicted correctly as {search.goal.desired!r}, "
            "too few to compare with. Choose another desired class."
        )
    if len(solved) < SMALLEST_GROUP:
        raise InputError(
            f"Of {len(found):,} correctly predicted subjects, {len(solved)} have counterfactuals, too few "
            f"to compare. {REMEDY}"
        )
    measured = search.plausible.measured
    points = measured(space.columns.to_matrix(data.features))
    medians = measured(np.array([np.median(result.points, axis=0) for result in solved.values()]))
    values = {
        "affected": pd.DataFrame(points[list(solved)], list(solved), space.names),
        "counterfactuals": pd.DataFrame(medians, list(solved), space.names),
        "healthy": pd.DataFrame(points[healthy], healthy, space.names),
    }
    free = np.array([name not in search.goal.fixed for name in space.names])
    changes = np.concatenate([changed(result.subject, result.points) for result in solved.values()])
    return Groups(
        values={group: frame.loc[:, free & ~space.categorical] for group, frame in values.items()},
        usage=pd.Series(changes.mean(axis=0), space.names)[free].sort_values(ascending=False, kind="stable"),
        mispredicted=int(((label.codes != predicted) & (label.codes != NO_LABEL)).sum()),
        without_counterfactuals=len(found) - len(solved),
    )


def compare(groups: Groups) -> pd.DataFrame:
    """One Mann-Whitney U test for each comparison and feature. Effects are positive if `first` is higher."""
    tables = []
    for first, second in COMPARISONS:
        tests = [
            {"first": first, "second": second, "feature": name} | _test(*samples)
            for name in groups.values[first]
            if all(map(len, samples := [groups.values[group][name].dropna() for group in (first, second)]))
        ]
        if tests:
            tables.append(pd.DataFrame(tests).assign(p_holm=lambda table: _holm(table["p"].to_numpy())))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _test(first: pd.Series, second: pd.Series) -> dict[str, float]:
    pooled, pairs = np.concatenate([first, second]), len(first) * len(second)
    deviation = np.sqrt(stats.tiecorrect(stats.rankdata(pooled)) * pairs * (len(pooled) + 1) / 12)
    u, p = stats.mannwhitneyu(first, second) if deviation else (pairs / 2, 1.0)
    return {
        "n_first": len(first),
        "n_second": len(second),
        "median_first": first.median(),
        "median_second": second.median(),
        "u": u,
        "p": p,
        "effect_r": (u - pairs / 2) / (deviation or 1) / np.sqrt(len(pooled)),
        "rank_biserial": 2 * u / pairs - 1,
    }


def _holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
