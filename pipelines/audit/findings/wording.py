"""Numbers as readers see them."""

from scipy.stats import binomtest

from pipelines.audit.estimates import Interval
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
MOST_TABULATED_CLASSES = 20  # in a matrix of classes by classes
MOST_LISTED = 25  # classes or pairs of them; the CSV has the rest


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def with_limits(
    interval: Interval, position: int | tuple[()] = (), style: str = "z.2f", note: str = ""
) -> str:
    value, low, high = (
        format(part[position], style) for part in (interval.value, interval.low, interval.high)
    )
    return f"{value} ({note}{_range(low, high)})"


def share_with_limits(part: int, whole: int) -> str:
    """With Wilson's 95% interval."""
    if whole == 0:
        return NO_VALUE
    low, high = binomtest(int(part), int(whole)).proportion_ci(method="wilson")
    return f"{part / whole:.0%} ({_range(f'{low:.0%}', f'{high:.0%}')})"


def _range(low: str, high: str) -> str:
    return "\N{NO-BREAK SPACE}".join([low, "to", high])


def metric_scope(label: LabelColumn) -> str:
    if label.positive is None:
        return "PRAUC and F1 are means over the classes."
    return f"PRAUC and F1 take “{label.positive_class}” as the positive class."


def metric_meanings(label: LabelColumn) -> str:
    return (
        "MCC (Matthews correlation) is 0 for guessing and 1 for perfect prediction. PRAUC is the average "
        f"precision over all thresholds; F1 balances precision and recall. {metric_scope(label)}"
    )
