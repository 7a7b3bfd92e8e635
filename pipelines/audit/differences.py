"""Paired intervals for the difference between two models that predicted the same rows."""

import numpy as np

from pipelines.audit.estimates import DRAWS, Interval
from pipelines.audit.metrics import Scorer, shiftable_scorer
from pipelines.audit.scenarios import Scenarios

# Resampling this many random blocks of subjects is as good as resampling each, at any table size.
MOST_BLOCKS = 1000


def paired_differences(scenarios: Scenarios, model: np.ndarray, baseline: np.ndarray) -> dict[str, Interval]:
    """The METRICS of `model` minus those of `baseline`, by test labels, over all folds together.

    Both are scored on the same bootstrap samples of subjects. On the estimated labels they also
    share the same draws of the unreviewed labels.
    """
    labelled, positive = scenarios.review.labelled, scenarios.label.positive
    random = np.random.default_rng([scenarios.seed, 1])  # independent of the label draws
    groups = np.arange(len(labelled)) if scenarios.groups is None else scenarios.groups
    _, subjects = np.unique(groups[labelled], return_inverse=True)
    blocks = (random.permutation(subjects.max() + 1) % MOST_BLOCKS)[subjects]
    count = blocks.max() + 1
    extra = random.multinomial(count, np.full(count, 1 / count), DRAWS) - 1.0

    def difference(*sides: tuple[Scorer, np.ndarray, np.ndarray]) -> Interval:
        values = [scorer.scores(shift) for scorer, shift, _ in sides]
        draws = [
            scorer.scores(drawn + np.tensordot(extra, scorer.reweighting(blocks), 1))
            for scorer, _, drawn in sides
        ]
        return Interval.around(values[0] - values[1], draws[0] - draws[1])

    differences = {}
    for name in ("given", "corrected"):
        labels = scenarios.test_labels[name][labelled]
        scorers = [shiftable_scorer(held_out[labelled], labels, positive) for held_out in (model, baseline)]
        differences[name] = difference(*((each, np.zeros(1), np.zeros((1,) * 4)) for each in scorers))
    if full_review := scenarios.full_review:
        differences["estimated"] = difference(full_review.shifts(model), full_review.shifts(baseline))
    return differences
