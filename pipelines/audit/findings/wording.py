"""Numbers as readers see them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from pipelines.audit.estimates import Interval
from pipelines.audit.metrics import METRIC_NAMES, METRICS
from pipelines.audit.settings import OWN
from pipelines.labelled import LabelColumn

TRAINING_NAMES = {"plain": "Plain", "confident": "Confident learning", OWN: "Your model"}
TEST_LABEL_NAMES = {
    "given": "Given",
    "corrected": "Corrected",
    "random": "Random answers",
    "estimated": "Full review (estimated)",
}
NO_VALUE = "–"
INTERVAL_NOTE = "95% interval "
MOST_TABULATED_CLASSES = 20  # in a matrix of classes by classes
MOST_LISTED = 25  # classes or pairs of them; the CSV has the rest


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def with_limits(
    interval: Interval, position: int | tuple[int, ...] = (), style: str = "z.2f", note: str = ""
) -> str:
    if np.isnan(interval.value[position]):
        return NO_VALUE
    value, low, high = (
        format(part[position], style) for part in (interval.value, interval.low, interval.high)
    )
    return f"{value} ({note}{span(low, high)})"


def all_with_limits(interval: Interval, style: str = "z.2f") -> list[str]:
    return [with_limits(interval, position, style) for position in range(len(METRICS))]


def line_a_metric(columns: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Each column has the METRICS in their order. Side by side they would not fit a phone or a page."""
    return pd.DataFrame({"Metric": METRIC_NAMES.values(), **columns})


def share_with_limits(part: int, whole: int) -> str:
    """With Wilson's 95% interval."""
    if whole == 0:
        return NO_VALUE
    low, high = binomtest(int(part), int(whole)).proportion_ci(method="wilson")
    return f"{part / whole:.0%} ({span(f'{low:.0%}', f'{high:.0%}')})"


def span(low: str, high: str) -> str:
    return "\N{NO-BREAK SPACE}".join([low, "to", high])


def metric_scope(label: LabelColumn) -> str:
    if label.positive is None:
        return "All but MCC and accuracy are means over the classes, each taken against the rest."
    return f"“{label.positive_class}” is the positive class."


def metric_meanings(label: LabelColumn) -> str:
    return (
        "MCC (Matthews correlation) is 0 for guessing and 1 for perfect prediction. PRAUC is the average "
        f"precision over all thresholds; F1 balances precision and recall. Sensitivity is the share of a "
        "class's rows predicted as that class, and specificity the share of other rows that were not; the "
        f"prediction is the most probable class. ROC AUC is 0.5 for guessing. {metric_scope(label)}"
    )
