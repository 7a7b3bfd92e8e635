"""Before the survey opens: what reviewing would find, what it costs, and what controls buy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.audit.controls import change_chance, strata
from pipelines.audit.estimates import likely_changes
from pipelines.audit.findings.wording import NO_VALUE, counted
from pipelines.audit.flags import Flags
from pipelines.audit.live_yield import USUAL_TIE_SHARE
from pipelines.audit.metrics import MCC, Scorer, one_hot
from pipelines.audit.selection import review_order
from pipelines.audit.settings import Effort
from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.sections import Chart, Listing, Section

CONTROL_COUNTS = (0, 50, 100, 200, 400)
BUDGET_SHARES = (0.25, 0.5, 0.75, 1)
CURVE_POINTS = 200


@dataclass(frozen=True)
class Pace:
    seconds: float  # one expert's time for an item
    repeat_share: float

    def expert(self, items: int) -> float:
        return _whole_minutes(items * (1 + self.repeat_share) * self.seconds)

    def tiebreaks(self, items: int) -> float:
        return _whole_minutes(items * USUAL_TIE_SHARE * self.seconds)

    def columns(self, items: int) -> dict[str, str]:
        return {
            "Items": f"{items:,}",
            "Time for each of two experts": _time(self.expert(items)),
            "Time in all": _time(2 * self.expert(items) + self.tiebreaks(items)),
        }


def cost_section(
    labels: Sequence[LabelColumn],
    flags: Sequence[Flags],
    earlier: np.ndarray,
    effort: Effort,
    pace: Pace,
    factors: tuple[float, float],
) -> Section:
    """`flags` has an entry for each label column; `factors` are the method's `forecast_factors`."""
    order = review_order(flags, earlier)
    found = forecast(flags, order, factors)
    count = int((np.any([each.flagged for each in flags], axis=0) & ~earlier).sum())
    chosen = count if effort.budget is None else min(count, effort.budget)
    controls = min(effort.controls, len(order) - chosen)

    blocks: list[str | Listing | Chart] = []
    if items := chosen + controls:
        each, in_all = list(pace.columns(items).values())[1:]
        blocks.append(
            f"A survey of {counted(chosen, 'flagged row')} and {counted(controls, 'control')} takes about "
            f"{in_all} of expert time in all: {each} for each of two experts, hidden repeats included, and "
            f"{_time(pace.tiebreaks(items))} for tiebreaks. That is at {pace.seconds:.0f} seconds an item, "
            f"with ties on {USUAL_TIE_SHARE:.0%} of them. You can stop it at any point."
        )
    if chosen:
        blocks.append(
            f"Expect {_range(found[:, chosen])} wrong labels among these flags, or fewer if the labels are "
            "very good. The model alone cannot tell more exactly; the first answers will."
        )
    if count:
        blocks += [_yield_chart(found, count), _budgets(found, count, effort.controls, pace)]
    excluded = earlier | np.isin(np.arange(len(earlier)), order[:chosen])
    blocks.append(_control_counts(labels, flags, excluded, chosen, controls, pace))
    return Section("What the review will find and cost", blocks)


def forecast(flags: Sequence[Flags], order: np.ndarray, factors: tuple[float, float]) -> np.ndarray:
    """The fewest and the most wrong labels to expect among the first 0, 1, 2, ... rows of `order`."""
    suspicion = np.nan_to_num([each.suspicion[order] for each in flags])
    totals = np.cumsum(np.pad(suspicion, [(0, 0), (1, 0)]), axis=1)
    low, high = (np.minimum(factor * totals, np.arange(len(order) + 1)).sum(axis=0) for factor in factors)
    return np.array([np.floor(low), np.ceil(high)])


def _range(limits: np.ndarray) -> str:
    return f"{limits[0]:,.0f} to {limits[1]:,.0f}"


def _whole_minutes(seconds: float) -> float:
    """Rounded up before they are added, so that the sum is that of the times shown."""
    return 60 * np.ceil(round(seconds) / 60)


def _time(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def _yield_chart(found: np.ndarray, count: int) -> Chart:
    last = min(2 * count, found.shape[1] - 1)
    reviewed = np.union1d(np.linspace(0, last, CURVE_POINTS).astype(int), [count])
    low, high = found[:, reviewed]
    figure = new_figure()
    axes = figure.subplots()
    axes.fill_between(reviewed, low, high, alpha=0.35, label="Range to expect")
    axes.axvline(count, linestyle=":", color=COLOURS[-1], label="Last flag")
    axes.set(xlabel="Rows reviewed, most suspicious first", ylabel="Wrong labels")
    axes.set(xlim=(0, last), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    data = pd.DataFrame({"reviewed": reviewed, "wrong_low": low, "wrong_high": high})
    caption = "From the sum of the rows' suspicion. Where the band flattens, further rows repay little."
    return Chart("yield", "Wrong labels against rows reviewed", to_svg(figure), data, caption)


def _budgets(found: np.ndarray, count: int, controls: int, pace: Pace) -> Listing:
    shown = pd.DataFrame(
        {"Budget (flagged rows)": f"{budget:,}", "Wrong labels among them": _range(found[:, budget])}
        | pace.columns(min(budget + controls, found.shape[1] - 1))
        for budget in sorted({max(round(share * count), 1) for share in BUDGET_SHARES})
    )
    caption = "Items and times are those of the whole survey, with its controls, repeats and tiebreaks."
    return Listing("budgets", "What a budget buys", shown, caption)


def _control_counts(
    labels: Sequence[LabelColumn],
    flags: Sequence[Flags],
    excluded: np.ndarray,
    flags_sent: int,
    chosen: int,
    pace: Pace,
) -> Listing:
    suspicion = np.fmax.reduce([each.suspicion for each in flags])
    variances = [_mcc_variances(label, each, excluded) for label, each in zip(labels, flags, strict=True)]
    drawable = int((~excluded & ~np.isnan(suspicion)).sum())
    lines = []
    for count in sorted({min(count, drawable) for count in (*CONTROL_COUNTS, chosen)}):
        plan = strata(suspicion, excluded, count, labels)
        line = {"Controls": f"{count:,}"} | pace.columns(flags_sent + count)
        for label, variance in zip(labels, variances, strict=True):
            spread = np.sqrt(sum((len(rows) / drawn - 1) * variance[rows].sum() for rows, drawn in plan))
            line[f"MCC margin, {label.name}"] = f"± {1.96 * spread:.2f}" if plan else NO_VALUE
        lines.append(line)
    caption = (
        "Controls are unflagged rows mixed in at random. They keep the experts blind and show what a review "
        "of every row would give. The margin is a rough forecast of half the 95% interval of that MCC, "
        "once the survey is complete. Without controls, as in the paper's protocol, there is no estimate."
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
