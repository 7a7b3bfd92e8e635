"""The global analysis, repeated for several desired probabilities because its findings depend on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pipelines.explain.counterfactuals import held_out
from pipelines.explain.counterfactuals.groups import (
    SMALLEST_GROUP,
    Groups,
    affected_rows,
    compare,
    gather,
    sampled,
)
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.labelled import LabelColumn, LabelledData
from pipelines.models.predictor import Predictor
from pipelines.progress import Progress, silent

PROBABILITIES = (None, 0.7, 0.8, 0.9)


@dataclass(frozen=True, eq=False)
class Trial:
    probability: float | None
    solved: int  # affected subjects with counterfactuals
    tests: pd.DataFrame  # from `compare`; empty if they are too few


@dataclass(frozen=True, eq=False)
class GlobalResult:
    """All but `trials` are of the goal's own probability. Trials include that one, and ascend."""

    found: dict[int, Found]
    groups: Groups
    tests: pd.DataFrame
    trials: list[Trial]


def analyse_globally(
    data: LabelledData,
    label: LabelColumn,
    search: Search,
    predictors: Sequence[Predictor],
    folds: np.ndarray,
    progress: Progress = silent,
) -> GlobalResult:
    points = search.space.columns.to_matrix(data.features)
    predicted = held_out.predict_held_out(predictors, folds, points).argmax(axis=1)
    rows = sampled(affected_rows(label, search.desired, predicted), search.seed)
    probabilities = list(dict.fromkeys([search.goal.probability, *PROBABILITIES]))

    def find(turn: int) -> dict[int, Found]:
        def report(done: float, step: str) -> None:
            progress((turn + done) / len(probabilities), f"setting {turn + 1}: {step}")

        varied = Search(search.cohort, replace(search.goal, probability=probabilities[turn]), search.seed)
        return held_out.search_held_out(varied, predictors, folds, points, rows, report)

    found = find(0)
    groups = gather(data, label, search, predicted, found)
    tests = compare(groups)
    trials = [Trial(probabilities[0], len(groups.values["affected"]), tests)]
    for turn in range(1, 1 if tests.empty else len(probabilities)):
        other = find(turn)
        solved = sum(len(result.points) > 0 for result in other.values())
        enough = solved >= SMALLEST_GROUP
        compared = compare(gather(data, label, search, predicted, other)) if enough else tests[:0]
        trials.append(Trial(probabilities[turn], solved, compared))
    return GlobalResult(found, groups, tests, sorted(trials, key=lambda trial: trial.probability or 0))
