"""A few subjects' counterfactuals, as examples for a report. They go by row number, never by id."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pipelines.charts import COLOURS, new_figure, to_svg
from pipelines.explain.counterfactuals import wording
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.groups import affected_rows
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.explain.counterfactuals.space import changed
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.sections import Chart, Listing, Section

MOST_PLOTTED = 6
TYPICAL = (
    "The examples were chosen by a rule: of the correctly predicted subjects outside the desired class, "
    "those at the lower and the upper quartile of its predicted probability."
)


@dataclass(frozen=True)
class Example:
    row: int  # from 0
    corrected: int
    search: Search
    found: Found


def typical_rows(label: LabelColumn, desired: int, probabilities: np.ndarray) -> list[int]:
    """A marked case and a milder one, by the held-out `probabilities` of all rows."""
    rows = affected_rows(label, desired, probabilities.argmax(axis=1))
    ordered = rows[np.argsort(probabilities[rows, desired], kind="stable")]
    return list(dict.fromkeys(int(ordered[len(rows) * quarter // 4]) for quarter in (1, 3) if len(rows)))


def examples_section(
    examples: Sequence[Example], goal: Goal, names: Mapping[str, str], *, are_typical: bool
) -> Section:
    opening = [
        TYPICAL if are_typical else "The admin chose these examples, so they need not be typical.",
        "Each was explained by the model of the fold that held it out.",
        wording.limits(goal, names),
        wording.CAUTION,
    ]
    blocks = [block for example in examples for block in _blocks(example, goal, names)]
    label = examples[0].search.cohort.label.name
    title = f"Example subjects for {names.get(label, label)}"
    return Section(title, [" ".join(opening), *blocks])


def _blocks(example: Example, goal: Goal, names: Mapping[str, str]) -> Iterator[str | Listing | Chart]:
    search, found, number = example.search, example.found, example.row + 1
    space, label = search.space, search.cohort.label
    followed, outcome = wording.outcome(label, search.desired)
    before, after = found.subject_probabilities[followed], found.probabilities[:, followed]
    changes = [wording.describe_changes(space, found.subject, point, names) for point in found.points]
    code, predicted = example.corrected, label.classes[found.subject_probabilities.argmax()]
    has = "no label" if code == NO_LABEL else f"the corrected label “{label.classes[code]}”"
    sentences = [
        f"Row {number} has {has} and is predicted as “{predicted}”.",
        f"That is the desired class already, so its counterfactuals lead to “{search.goal.desired}”, with "
        "the fixed features as the only limit." * (search.goal.desired != goal.desired),
        wording.sentence(changes[0], outcome, before, after[0]) if changes else "",
        wording.shortage(found, search.goal.count),
    ]
    yield " ".join(filter(None, sentences))
    if not changes:
        return

    titles = [names.get(name, name) for name in space.names]
    counts = changed(found.subject, found.points).sum(axis=0)
    moved = np.flatnonzero(counts).tolist()
    now = "; ".join(f"{titles[at]} = {wording.value_text(space, at, found.subject[at])}" for at in moved)
    lines = [
        "; ".join(
            f"{titles[one.feature]} = {one.value}" + f" ({one.difference})" * bool(one.difference)
            for one in line
        )
        for line in changes
    ]
    shown = pd.DataFrame(
        {
            "No.": ["Now", *map(str, range(1, len(lines) + 1))],
            "Values": [now, *lines],
            "Probability": list(map(wording.percent, [before, *after])),
        }
    )
    caption = (
        f"Each line is enough by itself, and gives the probability of {outcome} after it. The smallest "
        "change comes first. Only changed values are shown."
    )
    yield Listing(f"row-{number}", f"Counterfactuals for row {number}", shown, caption)
    if numeric := [at for at in moved if not space.categorical[at]]:
        yield _chart(example, sorted(numeric, key=lambda at: -counts[at]), titles)


def _chart(example: Example, features: list[int], titles: list[str]) -> Chart:
    found, number, plotted = example.found, example.row + 1, features[:MOST_PLOTTED]
    figure = new_figure(height=0.4 + 0.7 * len(plotted))
    points: list[tuple[str, str, float]] = []
    for axes, at in zip(figure.subplots(len(plotted), squeeze=False)[:, 0], plotted, strict=True):
        now, values, band = found.subject[at], found.points[:, at], example.search.usual_range(at)
        values = values[values != now]
        if band:
            axes.axvspan(*band, color=COLOURS[2], alpha=0.2, linewidth=0)
        axes.axvline(now, color=COLOURS[1], linewidth=2.5)
        axes.plot(values, np.zeros(len(values)), "o", color=COLOURS[0], alpha=0.7, markeredgecolor="white")
        axes.set_yticks([0], [textwrap.fill(titles[at], 26, max_lines=3, placeholder="…")])
        axes.xaxis.set_major_locator(MaxNLocator(6))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        marks = [("now", now), *zip(["10th percentile", "90th percentile"], band or (), strict=False)]
        points += [(titles[at], *mark) for mark in [*marks, *(("counterfactual", each) for each in values)]]
    caption = (
        "The orange line is this subject now. Blue dots are the counterfactuals that change the feature. The "
        f"green band holds the middle 80% of real “{example.search.goal.desired}” subjects."
    ) + f" These {MOST_PLOTTED} features change most often." * (len(features) > MOST_PLOTTED)
    data = pd.DataFrame(points, columns=["feature", "mark", "value"])
    return Chart(
        f"row-{number}-values", f"Row {number} and its counterfactuals", to_svg(figure), data, caption
    )
