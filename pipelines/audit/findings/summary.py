"""Sum a label column's results up."""

import numpy as np

from pipelines.audit.estimates import Interval
from pipelines.audit.findings.change_sizes import change_sizes
from pipelines.audit.findings.flow import review_counts
from pipelines.audit.findings.rounds import another_round
from pipelines.audit.metrics import METRICS
from pipelines.audit.review import Votes
from pipelines.audit.scenarios import Scenarios
from pipelines.audit.summary import Advice, Counts, FoldMean, LabelSummary, Limits


def summarise(scenarios: Scenarios, votes: Votes, suspicion: np.ndarray) -> LabelSummary:
    label, full_review = scenarios.label, scenarios.full_review
    counts = review_counts(scenarios.review, votes)
    counted = {"flags": counts.loc["Flags"], "controls": counts.loc["Controls"], "all": counts.sum()}
    scores: dict[str, dict[str, dict[str, FoldMean | Limits]]] = {
        name: {} for name in scenarios.probabilities
    }
    for (training, test_labels), lines in scenarios.by_fold.groupby(["training", "test_labels"]):
        scores[training][test_labels] = {
            name: FoldMean(*lines[name].agg(["mean", "std"])) for name in METRICS
        }
    for training, estimate in scenarios.estimates.items():
        scores[training]["estimated"] = {**by_metric(estimate)}
    return LabelSummary(
        label=label.name,
        classes=list(label.classes),
        positive=label.positive_class,
        labelled_rows=int(scenarios.review.labelled.sum()),
        counts={kind: Counts(**line.to_dict()) for kind, line in counted.items()},
        scores=scores,
        wrong_labels_left=full_review.wrong_labels_left().limits() if full_review else None,
        another_round=Advice(*another_round(scenarios, votes, suspicion)),
        scale=list(label.scale) if label.order else None,
        change_sizes=change_sizes(scenarios.review),
    )


def by_metric(interval: Interval) -> dict[str, Limits]:
    return {metric: interval.limits(position) for position, metric in enumerate(METRICS)}
