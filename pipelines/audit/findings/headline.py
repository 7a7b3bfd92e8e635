"""The figures to publish: the scores of a full review, and the wrong labels that are left."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pipelines.audit.findings.wording import (
    INTERVAL_NOTE,
    TEST_LABEL_NAMES,
    TRAINING_NAMES,
    all_with_limits,
    counted,
    line_a_metric,
    metric_meanings,
    with_limits,
)
from pipelines.audit.metrics import DIAGNOSTIC_NAMES, MCC
from pipelines.audit.review import Review, Votes
from pipelines.audit.scenarios import Scenarios, estimate_lines
from pipelines.audit.settings import OWN
from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.labelled import NO_LABEL
from pipelines.sections import Chart, Listing, Section

FEW_CONTROLS = 30


def headline_section(scenarios: Scenarios, votes: Votes) -> Section:
    title, review = "Had the panel reviewed every row", scenarios.review
    scope = list(_scope(scenarios))
    if scenarios.full_review is None:
        return Section(title, [*scope, _why_no_estimate(review), _flattery(scenarios), _overview(scenarios)])
    plain, confident = scenarios.estimates[scenarios.main], scenarios.estimates.get("confident")
    if not review.unreviewed.any():
        text = f"The panel did review every row, so nothing is estimated: MCC is {plain.value[MCC]:.2f}"
        if confident:
            text += f" with plain training and {confident.value[MCC]:.2f} with confident learning"
        opening = [f"{text}."]
    else:
        left = with_limits(scenarios.full_review.wrong_labels_left(), style=",.0f", note=INTERVAL_NOTE)
        other = f", or {with_limits(confident, MCC)} with confident learning" if confident else ""
        opening = [
            f"If the panel had checked every label, the model would score an MCC of about "
            f"{with_limits(plain, MCC, note=INTERVAL_NOTE)}{other}. This is the fair measure of the model.",
            f"Wrong labels still in the table: about {left} among the "
            f"{counted(review.unreviewed.sum(), 'row')} without a review. Wrong means that this panel would "
            "change them, so the count includes the slips that the panel itself would make.",
            *_cautions(review),
        ]
    if unresolved := (votes.unresolved & review.labelled).sum():
        opening.append(
            f"The panel left {unresolved:,} of {counted((review.answered & review.labelled).sum(), 'item')} "
            "unresolved. Such labels count as unchanged in these figures, although they may be wrong."
        )
    listings = [_estimates(scenarios), *_by_class(scenarios)]
    return Section(title, [*scope, *opening, *listings, _flattery(scenarios), _overview(scenarios)])


def _scope(scenarios: Scenarios) -> Iterator[str]:
    if scenarios.main == OWN:
        yield (
            "These are your own model's scores, from the probabilities in the table. They are fair only "
            "if it was neither trained nor tuned on these rows, which labelaudit cannot check."
        )
    if (aside := scenarios.label.aside) is not None:
        yield (
            f"All figures are about the {counted(scenarios.review.labelled.sum(), 'audited row')}, and say "
            f"nothing of the {counted((aside != NO_LABEL).sum(), 'other labelled row')}."
        )


def _why_no_estimate(review: Review) -> str:
    if (review.sent & review.labelled & ~review.certain).any():
        cause = "the survey closed before any control, or any flag, had a vote"
    elif review.certain.any() and not review.heard.any():
        cause = "the survey closed before any item had a vote"
    else:
        cause = "this run had no controls"
    return (
        f"This cannot be estimated, because {cause}. Nothing is known about the "
        f"{counted(review.unreviewed.sum(), 'row')} without a review. Run another round with controls."
    )


def _cautions(review: Review) -> list[str]:
    cautions = []
    controls = (review.heard & ~review.certain).sum()
    if controls < FEW_CONTROLS and (review.unreviewed & ~review.sent).any():
        cautions.append(f"The estimate rests on only {counted(controls, 'control')}: treat it as rough.")
    if undecided := review.open.sum():
        cautions.append(
            f"The survey closed with {counted(undecided, 'item')} short of a second vote or a tiebreak. "
            "Their labels stay as given. The estimate uses the votes that they have, and its intervals are "
            "wider for those that they lack."
        )
    return cautions


def _estimates(scenarios: Scenarios) -> Listing:
    shown = line_a_metric(
        {TRAINING_NAMES[training]: all_with_limits(each) for training, each in scenarios.estimates.items()}
    )
    caption = (
        f"All predictions together, with 95% intervals. {metric_meanings(scenarios.label)} The "
        "intervals cover the doubt about this table's unreviewed labels. They do not cover how the scores "
        f"would vary in a new sample{': the spread over folds gives an idea of that' * scenarios.has_folds}."
    )
    return Listing("estimates", "Estimated scores", shown, caption, estimate_lines(scenarios.estimates))


def _by_class(scenarios: Scenarios) -> Iterator[Listing]:
    label, full_review = scenarios.label, scenarios.full_review
    if not (full_review and (scores := full_review.scores_by_class(scenarios.probabilities[scenarios.main]))):
        return
    shown = data = pd.DataFrame({"Class": label.classes})
    for at, (metric, name) in enumerate(DIAGNOSTIC_NAMES.items()):
        shown = shown.assign(**{name: [with_limits(scores, (at, code)) for code in shown.index]})
        parts = {metric: scores.value[at], f"{metric}_low": scores.low[at], f"{metric}_high": scores.high[at]}
        data = data.assign(**parts)
    codes = [code for code in label.listing if not np.isnan(scores.value[0, code])]
    caption = (
        f"Each class against the rest{', under plain training' * (scenarios.main != OWN)}, with 95% "
        "intervals. Those of a small class can be wide: a few unreviewed rows may yet belong to it."
    )
    data = data.rename(columns=str.lower)
    yield Listing(
        "estimates-by-class", "Estimated scores by class", shown.loc[codes], caption, data.loc[codes]
    )


def _flattery(scenarios: Scenarios) -> str:
    given, corrected, random = scenarios.means["mcc"][scenarios.main][["given", "corrected", "random"]]
    model = "Your model's" if scenarios.main == OWN else "With plain training,"
    text = f"{model} MCC is {given:z.2f} on the given and {corrected:z.2f} on the corrected labels."
    if not scenarios.review.answered.any():
        return text
    text += f" Random answers on the same items would have given {random:z.2f}."
    if not scenarios.review.unreviewed.any():
        return text
    return (
        f"{text} Corrected scores tend to flatter the model, because the experts rechecked the labels that "
        "it disputes and few of those that it accepts."
    )


def _overview(scenarios: Scenarios) -> Chart:
    data = scenarios.means["mcc"].reset_index()
    if scenarios.estimates:
        estimates = estimate_lines(scenarios.estimates)
        data = pd.concat([data, estimates[["training", "test_labels", "mcc", "mcc_low", "mcc_high"]]])
    order = [
        name for name in ("estimated", "given", "corrected", "random") if name in set(data["test_labels"])
    ]
    figure = new_figure(height=2.6)
    axes = figure.subplots()
    for position, training in enumerate(scenarios.probabilities):
        heights = np.arange(len(order)) + 0.24 * position - 0.12 * (len(scenarios.probabilities) - 1)
        values = data[data["training"] == training].set_index("test_labels")["mcc"][order]
        axes.plot(values, heights, "os"[position], color=COLOURS[position], label=TRAINING_NAMES[training])
        if estimate := scenarios.estimates.get(training):
            axes.hlines(heights[0], estimate.low[MCC], estimate.high[MCC], color=COLOURS[position])
    axes.set_yticks(range(len(order)), [TEST_LABEL_NAMES[name] for name in order])
    axes.set(xlabel="MCC", ylim=(len(order) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside upper right", ncols=2)
    caption = "The same predictions against each set of labels. A line is a 95% interval."
    return Chart("overview", "MCC by test labels", to_svg(figure), data, caption)
