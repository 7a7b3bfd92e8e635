"""One subject's prediction and counterfactuals, laid out for the page.

The plots are drawn by the templates, with positions in percent: they fit any screen and cost no time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from labelaudit.audits.counterfactuals.files import Store
from pipelines.explain.counterfactuals import wording
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.method import method_paragraphs
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.explain.counterfactuals.space import changed
from pipelines.models.predictor import Predictor


def find(
    store: Store, predictor: Predictor, subject: np.ndarray, goal: Goal | None = None
) -> tuple[Search, Found]:
    """A subject who meets the goal already is asked the opposite: what would tip them out of it."""
    search = store.search(goal or store.goal)
    (found,) = search.run(predictor.predict_matrix, subject[None])
    if not found.needed:
        label = store.cohort.label
        others = [code for code in np.unique(label.codes) if code != search.desired]
        runner_up = label.classes[max(others, key=lambda code: found.subject_probabilities[code])]
        search = store.search(
            replace(search.goal, desired=runner_up, probability=None, ranges={}, directions={})
        )
        (found,) = search.run(predictor.predict_matrix, subject[None])
    return search, found


def find_held_out(
    store: Store, row: Mapping[str, np.ndarray], goal: Goal | None = None
) -> tuple[Search, Found]:
    """For one of the run's own rows, as `load_row` gives it."""
    return find(store, store.predictor(int(row["fold"])), row["points"], goal)


def present(store: Store, search: Search, found: Found) -> dict[str, Any]:
    space, label = search.space, store.cohort.label
    names = [store.display_names.get(name, name) for name in space.names]
    followed, outcome = wording.outcome(label, search.desired)
    before = found.subject_probabilities[followed]
    moved = np.flatnonzero(changed(found.subject, found.points).any(axis=0)).tolist()
    lines = []
    for point, after in zip(found.points, found.probabilities[:, followed], strict=True):
        changes = wording.describe_changes(space, found.subject, point, store.display_names)
        by_feature = {change.feature: change for change in changes}
        lines.append(
            {
                "cells": [by_feature.get(feature) for feature in moved],
                "probability": wording.percent(after),
                "sentence": wording.sentence(changes, outcome, before, after),
            }
        )
    values = [wording.value_text(space, feature, value) for feature, value in enumerate(found.subject)]
    shortage = wording.shortage(found, search.goal.count)
    return {
        "predicted": label.classes[found.subject_probabilities.argmax()],
        "outcome": outcome,
        "probability": wording.percent(before),
        "desired": search.goal.desired,
        "is_reversed": search.goal.desired != store.goal.desired,
        "values": list(zip(names, values, strict=True)),
        "columns": [(names[feature], values[feature]) for feature in moved],
        "lines": lines,
        "strips": [
            _strip(search, found, feature, names[feature])
            for feature in moved
            if not space.categorical[feature]
        ],
        "shortage": shortage and f"{shortage} {wording.REMEDY}",
        "missing": [names[feature] for feature in np.flatnonzero(np.isnan(found.subject))],
        "placeholders": [
            f"{names[feature]} {values[feature]}"
            for feature in np.flatnonzero(search.plausible.is_placeholder(found.subject))
        ],
        "method": method_paragraphs(search, store.subject, store.display_names),
        "outside": [names[feature] for feature in np.flatnonzero(space.outside(found.subject))],
        "caution": wording.CAUTION,
    }


def timeline(
    store: Store, times: np.ndarray, visits: Sequence[str], probabilities: np.ndarray
) -> dict[str, Any] | None:
    """The probability of the followed class over one subject's measurements, which come in order of time."""
    if len(times) < 2:
        return None
    across = (times - times[0]) / np.ptp(times) if np.ptp(times) else np.linspace(0, 1, len(times))
    marks = [
        {"x": _percent(0.16 + 0.81 * x), "y": _height(p), "visit": visit, "probability": wording.percent(p)}
        for x, visit, p in zip(across, visits, probabilities, strict=True)
    ]
    levels = [(f"{level:.0%}", _height(level)) for level in (0, 0.5, 1)]
    return {
        "levels": levels,
        "marks": marks,
        "segments": list(pairwise(marks)),
        "outcome": followed_class(store)[1],
    }


def followed_class(store: Store) -> tuple[int, str]:
    label = store.cohort.label
    return wording.outcome(label, label.classes.index(store.goal.desired))


def _strip(search: Search, found: Found, feature: int, name: str) -> dict[str, Any]:
    """One feature's axis with the subject, the counterfactuals that change it, and real subjects' values."""
    now, values = found.subject[feature], found.points[:, feature]
    band = search.usual_range(feature) or (now, now)
    low, high = min(now, *values, *band), max(now, *values, *band)

    def share(value: float) -> float:
        return 0.03 + 0.94 * (value - low) / (high - low)

    return {
        "name": name,
        "low": wording.value_text(search.space, feature, low),
        "high": wording.value_text(search.space, feature, high),
        "now": _percent(share(now)),
        "band": _percent(share(band[0])),
        "band_width": _percent(share(band[1]) - share(band[0])),
        "dots": [(number, _percent(share(value))) for number, value in enumerate(values, 1) if value != now],
    }


def _height(probability: float) -> str:
    return _percent(0.85 - 0.8 * probability)


def _percent(share: float) -> str:
    return f"{share:.2%}"
