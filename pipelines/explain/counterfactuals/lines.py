"""Counterfactuals and predictions as the lines of a result table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.search import Found, Search


def counterfactual_lines(
    search: Search, found: Mapping[int, Found], copied: Sequence[pd.Series] = ()
) -> pd.DataFrame:
    """`found` is by table row, from 0. `copied` are columns of that table, such as its ids."""
    space, counts = search.space, [len(result.points) for result in found.values()]
    rows = np.repeat(np.array(list(found), int), counts)
    points = np.concatenate([np.empty((0, len(space.names))), *(result.points for result in found.values())])
    classes = search.cohort.label.classes
    probabilities = np.concatenate(
        [np.empty((0, len(classes))), *(each.probabilities for each in found.values())]
    )
    own = {
        "row": rows + 1,
        "counterfactual": np.array([number for count in counts for number in range(1, count + 1)], int),
        "probability": probabilities[:, search.desired],
        "desired_class": np.full(len(rows), search.goal.desired),
        **_by_class(classes, probabilities),
    }
    row, number, *outcome = (pd.Series(values, name=name) for name, values in own.items())
    features = [column for _, column in space.columns.to_frame(points).items()]
    carried = [column.iloc[rows].reset_index(drop=True) for column in copied]
    return _join([row], carried, [number], features, outcome)


def prediction_lines(
    cohort: Cohort, points: np.ndarray, probabilities: np.ndarray, copied: Sequence[pd.Series] = ()
) -> pd.DataFrame:
    label, names = cohort.label, np.array(cohort.space.names)
    own = pd.DataFrame(
        {
            "label_column": label.name,
            "predicted_label": np.array(label.classes)[probabilities.argmax(axis=1)],
            "probability": probabilities.max(axis=1),
            **_by_class(label.classes, probabilities),
            "missing": np.isnan(points).sum(axis=1),
            "outside_range": ["; ".join(names[outside]) for outside in cohort.space.outside(points)],
        }
    )
    row = pd.Series(np.arange(1, len(points) + 1), name="row")
    return _join([row], copied, [column for _, column in own.items()])


def _by_class(classes: Sequence[str], probabilities: np.ndarray) -> dict[str, np.ndarray]:
    return {f"probability_{name}": probabilities[:, code] for code, name in enumerate(classes)}


def _join(*parts: Sequence[pd.Series]) -> pd.DataFrame:
    """Parts alternate between our columns and the user's. Theirs give way where a name is taken."""
    taken, columns = {column.name for part in parts[::2] for column in part}, []
    for place, part in enumerate(parts):
        for column in part:
            while place % 2 and column.name in taken:
                column = column.rename(f"{column.name}_")
            taken.add(column.name)
            columns.append(column)
    return pd.concat(columns, axis=1)
