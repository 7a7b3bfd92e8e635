"""The four scenarios, and whether confident learning helped."""

from collections.abc import Mapping

import pandas as pd

from pipelines.audit.differences import paired_differences
from pipelines.audit.estimates import Interval
from pipelines.audit.findings.confusion import confusions
from pipelines.audit.findings.curves import calibration_chart, precision_recall_chart, roc_chart
from pipelines.audit.findings.wording import (
    INTERVAL_NOTE,
    NO_VALUE,
    TEST_LABEL_NAMES,
    TRAINING_NAMES,
    all_with_limits,
    line_a_metric,
    metric_scope,
    with_limits,
)
from pipelines.audit.metrics import MCC, METRICS
from pipelines.audit.scenarios import Scenarios, estimate_lines
from pipelines.audit.settings import OWN
from pipelines.sections import Chart, Listing, Section


def scenarios_section(scenarios: Scenarios) -> Section:
    probabilities = scenarios.probabilities
    curves = {TRAINING_NAMES[training]: held_out for training, held_out in probabilities.items()}
    charts = [
        precision_recall_chart(scenarios, curves),
        roc_chart(scenarios, curves),
        confusions(scenarios),
        calibration_chart(scenarios),
    ]
    if scenarios.main == OWN:
        opening = (
            "Your model's probabilities are scored against given and corrected labels. Nothing was trained "
            "here, so there is no scenario with confident learning."
        )
        return Section("Your model's scores", [opening, fold_means(scenarios), *charts])
    differences = paired_differences(scenarios, probabilities["confident"], probabilities["plain"])
    design = (
        "Each fold's rows were predicted by a model trained on the other folds: on all their rows"
        if scenarios.has_folds
        else "The test rows were predicted by a model trained on the training rows: on all of them"
    )
    blocks: list[str | Listing | Chart] = [
        f"{design} (plain), "
        "or without those that it found suspicious (confident learning). The predictions were frozen "
        "before the experts' answers were used, and are scored against given and corrected labels.",
        fold_means(scenarios),
        verdict(differences, "Confident learning", "plain training"),
        differences_listing(differences, "Confident learning minus plain training"),
        *charts,
    ]
    return Section("The four scenarios", blocks)


def fold_means(scenarios: Scenarios) -> Listing:
    by_fold = scenarios.by_fold
    columns = {}
    for (training, test_labels), folds in by_fold.groupby(["training", "test_labels"], sort=False):
        heading = f"{TRAINING_NAMES[training]}, {TEST_LABEL_NAMES[test_labels].lower()}"
        columns[heading] = [_with_spread(folds[metric].dropna()) for metric in METRICS]
    spread = f"Mean ± SD over {by_fold['fold'].nunique()} folds. " * scenarios.has_folds
    if scenarios.has_folds and by_fold.isna().any(axis=None):
        spread += "Sensitivity, specificity and ROC AUC leave out a fold that lacks the rows to define them. "
    caption = (
        f"{spread}“Random answers” is what the corrected labels "
        "would score on average had the experts guessed: only a score well above it shows that they did not. "
        f"{metric_scope(scenarios.label)}"
    )
    return Listing("scenarios", "Scores by scenario", line_a_metric(columns), caption, by_fold)


def _with_spread(scores: pd.Series) -> str:
    if scores.empty:
        return NO_VALUE
    spread = f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{scores.std():.2f}" if len(scores) > 1 else ""
    return f"{scores.mean():z.2f}{spread}"


def verdict(differences: Mapping[str, Interval], model: str, baseline: str) -> str:
    # Never the corrected labels: they favour the model that flagged.
    test_labels = "estimated" if "estimated" in differences else "given"
    difference = differences[test_labels]
    if difference.low[MCC] > 0:
        finding = f"{model} did better than {baseline}"
    elif difference.high[MCC] < 0:
        finding = f"{model} did worse than {baseline}"
    else:
        finding = f"{model} did neither clearly better nor clearly worse than {baseline}"
    basis = "under a full review" if test_labels == "estimated" else "on the given labels"
    amount = with_limits(difference, MCC, "+z.3f", INTERVAL_NOTE)
    return f"{finding}: {basis}, MCC differs by {amount}."


def differences_listing(differences: Mapping[str, Interval], title: str) -> Listing:
    shown = line_a_metric(
        {TEST_LABEL_NAMES[name]: all_with_limits(each, "+z.3f") for name, each in differences.items()}
    )
    data = estimate_lines(differences).drop(columns="training").assign(test_labels=list(differences))
    caption = (
        "Paired 95% intervals from resampling the same subjects for both models, all rows together. One "
        "that includes 0 shows no clear difference. The models are not trained again for each sample."
    )
    return Listing("differences", title, shown, caption, data)
