"""Precision-recall curves, ROC curves and the calibration plot."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from pipelines.audit.findings.wording import TEST_LABEL_NAMES
from pipelines.audit.scenarios import Scenarios
from pipelines.audit.settings import OWN
from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.sections import Chart

STEPS = np.linspace(0, 1, 101)
CALIBRATION_BINS = 8
LINE_STYLES = {"given": "--", "corrected": "-"}


def precision_recall_chart(scenarios: Scenarios, models: Mapping[str, np.ndarray]) -> Chart:
    svg, data = _curves(scenarios, models, _precision, {"recall": "Recall", "precision": "Precision"})
    caption = "How many of a class's rows are found (recall) against how many finds are right (precision). "
    return Chart("precision-recall", "Precision and recall", svg, data, caption + _reading(scenarios))


def roc_chart(scenarios: Scenarios, models: Mapping[str, np.ndarray]) -> Chart:
    titles = {"false_positive_rate": "1 \N{MINUS SIGN} specificity", "sensitivity": "Sensitivity"}
    svg, data = _curves(scenarios, models, _sensitivity, titles)
    caption = "Sensitivity against false alarms, at every threshold. Guessing gives the diagonal. "
    return Chart("roc", "ROC curves", svg, data, caption + _reading(scenarios))


def _reading(scenarios: Scenarios) -> str:
    is_mean = scenarios.label.positive is None
    return "Higher is better. " + ("Mean over the classes." if is_mean else "All rows together.")


def _curves(
    scenarios: Scenarios,
    models: Mapping[str, np.ndarray],
    curve: Callable[[np.ndarray, np.ndarray], np.ndarray],
    titles: Mapping[str, str],
) -> tuple[str, pd.DataFrame]:
    """`titles` are those of the two axes, by their column in the data."""
    labelled, positive = scenarios.review.labelled, scenarios.label.positive
    (across, up), figure, lines = titles, new_figure(height=4), []
    axes = figure.subplots()
    for colour, (model, held_out) in zip(COLOURS, models.items(), strict=False):
        for test_labels, style in LINE_STYLES.items():
            labels = scenarios.test_labels[test_labels][labelled]
            codes = np.flatnonzero(labels.any(axis=0)) if positive is None else [positive]
            heights = np.mean([curve(labels[:, code], held_out[labelled, code]) for code in codes], 0)
            axes.plot(STEPS, heights, style, color=colour, label=f"{model}, {test_labels} labels")
            line = {"model": model, "test_labels": test_labels, across: STEPS, up: heights}
            lines.append(pd.DataFrame(line))
    axes.set(xlabel=titles[across], ylabel=titles[up], xlim=(0, 1), ylim=(0, 1.02))
    figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    return to_svg(figure), pd.concat(lines)


def _sensitivity(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """At each false positive rate among the STEPS."""
    if labels.all() or not labels.any():
        return np.full(len(STEPS), np.nan)
    return np.interp(STEPS, *roc_curve(labels, scores)[:2])


def _precision(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision at the first threshold that reaches each of STEPS."""
    if not labels.any():
        return np.zeros(len(STEPS))
    precision, recall, _ = (values[::-1] for values in precision_recall_curve(labels, scores))
    return precision[np.searchsorted(recall, np.maximum(STEPS, 1e-9))]


def calibration_chart(scenarios: Scenarios) -> Chart:
    labelled, positive = scenarios.review.labelled, scenarios.label.positive
    held_out = scenarios.probabilities[scenarios.main][labelled]
    rows = np.arange(len(held_out))
    column = held_out.argmax(axis=1) if positive is None else np.full(len(rows), positive)
    chance = held_out[rows, column]
    edges = np.quantile(chance, np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1])
    labels = {name: scenarios.test_labels[name][labelled] for name in LINE_STYLES}
    if scenarios.full_review:
        labels["estimated"] = scenarios.full_review.weighted_labels()
    frame = pd.DataFrame({"predicted": chance} | {name: each[rows, column] for name, each in labels.items()})
    bins = frame.groupby(np.searchsorted(edges, chance))
    data = bins.mean().clip(0, 1).assign(rows=bins.size())

    figure = new_figure(height=4)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color=COLOURS[-1])
    for name, marker in zip(labels, "os^", strict=False):
        axes.plot(data["predicted"], data[name], marker=marker, label=TEST_LABEL_NAMES[name], clip_on=False)
    subject = "the predicted class" if positive is None else f"“{scenarios.label.classes[positive]}”"
    axes.set(xlabel="Predicted probability", ylabel="Share with that label", xlim=(0, 1), ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=3, fontsize=9)
    gap = np.average(abs(data["predicted"] - data["given"]), weights=data["rows"])
    source = "from your model" if scenarios.main == OWN else "under plain training"
    caption = (
        f"The probability of {subject} {source}, in groups of equal size. On the dotted line, "
        f"probabilities can be taken at face value; on the given labels they lie {100 * gap:.1f} percentage "
        "points from it on average."
    )
    if "estimated" in labels:
        caption += " Each estimated point rests on a few controls, so that line is rough."
    return Chart("calibration", "Calibration", to_svg(figure), data, caption)
