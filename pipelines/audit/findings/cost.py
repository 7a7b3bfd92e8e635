"""Before the survey opens: what reviewing would find, what it costs, and what controls buy."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.audit.controls import change_chance, strata
from pipelines.audit.estimates import likely_changes
from pipelines.audit.findings.wording import NO_VALUE, counted
from pipelines.audit.flags import Flags
from pipelines.audit.metrics import MCC, Scorer, one_hot
from pipelines.audit.selection import review_order
from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.sections import Chart, Listing, Section

CONTROL_COUNTS = (0, 50, 100, 200, 400)
BUDGET_SHARES = (0.25, 0.5, 0.75, 1)
CURVE_POINTS = 200


def cost_section(
    labels: Sequence[LabelColumn],
    flags: Sequence[Flags],
    earlier: np.ndarray,
    *,
    controls: int,
    seconds: float,
    caveat: str,
) -> Section:
    """`flags` has an entry for each label column; `seconds` is one expert's time for an item."""
    suspicion = np.nan_to_num([each.suspicion for each in flags])
    flagged = np.array([each.flagged for each in flags]) & ~earlier
    order = review_order(flags, earlier)
    found = np.concatenate([[0], np.cumsum(suspicion.sum(axis=0)[order])])
    count = int(flagged.any(axis=0).sum())

    blocks: list[str | Listing | Chart] = []
    if count:
        text = (
            f"Reviewing all {counted(count, 'flagged row')} should find about "
            f"{counted(found[count], 'wrong label')}, and take each of two experts {_time(count * seconds)}."
        )
        blocks += [f"{text} {caveat}".strip(), _yield_chart(found, count), _budgets(found, count, seconds)]
    blocks.append(_control_counts(labels, flags, flagged.any(axis=0) | earlier, controls, seconds))
    return Section("What the review will find and cost", blocks)


def _time(seconds: float) -> str:
    return f"{np.ceil(seconds / 60):.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def _yield_chart(found: np.ndarray, count: int) -> Chart:
    last = min(2 * count, len(found) - 1)
    reviewed = np.union1d(np.linspace(0, last, CURVE_POINTS).astype(int), [count])
    at_random = reviewed * found[-1] / (len(found) - 1)
    figure = new_figure()
    axes = figure.subplots()
    axes.plot(reviewed, found[reviewed], label="Most suspicious first")
    axes.plot(reviewed, at_random, "--", label="In random order")
    axes.axvline(count, linestyle=":", color=COLOURS[-1], label="Last flag")
    axes.set(xlabel="Rows reviewed", ylabel="Wrong labels expected", xlim=(0, last), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=3, fontsize=9)
    data = pd.DataFrame({"reviewed": reviewed, "expected_wrong": found[reviewed], "at_random": at_random})
    caption = "The sum of the rows' suspicion. Where the curve flattens, further rows repay little."
    return Chart("yield", "Wrong labels against rows reviewed", to_svg(figure), data, caption)


def _budgets(found: np.ndarray, count: int, seconds: float) -> Listing:
    shown = pd.DataFrame(
        {
            "Budget (flagged rows)": f"{budget:,}",
            "Wrong labels expected": f"{found[budget]:,.0f}",
            "Time for each of two experts": _time(budget * seconds),
        }
        for budget in sorted({max(round(share * count), 1) for share in BUDGET_SHARES})
    )
    caption = f"At {seconds:.0f} seconds an item. Controls, hidden repeats and tiebreaks come on top."
    return Listing("budgets", "What a budget buys", shown, caption)


def _control_counts(
    labels: Sequence[LabelColumn], flags: Sequence[Flags], excluded: np.ndarray, chosen: int, seconds: float
) -> Listing:
    suspicion = np.fmax.reduce([each.suspicion for each in flags])
    variances = [_mcc_variances(label, each, excluded) for label, each in zip(labels, flags, strict=True)]
    drawable = int((~excluded & ~np.isnan(suspicion)).sum())
    lines = []
    for count in sorted({min(count, drawable) for count in (*CONTROL_COUNTS, chosen)}):
        plan = strata(suspicion, excluded, count, labels)
        line = {"Controls": f"{count:,}", "Time for each of two experts": _time(count * seconds)}
        for label, variance in zip(labels, variances, strict=True):
            spread = np.sqrt(sum((len(rows) / drawn - 1) * variance[rows].sum() for rows, drawn in plan))
            line[f"MCC margin, {label.name}"] = f"± {1.96 * spread:.2f}" if plan else NO_VALUE
        lines.append(line)
    caption = (
        "Controls are unflagged rows mixed in at random. They keep the experts blind and show what a review "
        "of every row would give. The margin is a rough forecast of half the 95% interval of that MCC, "
        "with all flags reviewed. Without controls, as in the paper's protocol, there is no such estimate."
    )
    return Listing("controls", "What more controls buy", pd.DataFrame(lines), caption)


def _mcc_variances(label: LabelColumn, flags: Flags, excluded: np.ndarray) -> np.ndarray:
    """The variance that not knowing each row's label adds to MCC."""
    rows = label.codes != NO_LABEL
    given, probabilities = one_hot(label.codes[rows], len(label.classes)), flags.probabilities[rows]
    chance = np.where(excluded, flags.suspicion, change_chance(flags.suspicion))[rows]
    change = likely_changes(given, probabilities)
    scorer = Scorer(probabilities, given + chance[:, None] * change, label.positive)
    # MCC's slope in each class's correct predictions and labels, the first two lines of the totals.
    steps = np.eye(scorer.totals.size).reshape(*scorer.totals.shape, *scorer.totals.shape)
    per_hit, per_label = (scorer.scores(steps[:2]) - scorer.scores())[..., MCC]
    moved = (change * scorer.predicted) @ per_hit + change @ per_label
    variances = np.zeros(len(rows))
    variances[rows] = chance * (1 - chance) * moved**2
    return variances
