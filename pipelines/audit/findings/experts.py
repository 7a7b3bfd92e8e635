"""How far the experts agreed with each other and with themselves, and the time that they took."""

import numpy as np
import pandas as pd

from pipelines.audit.agreement import cohen_kappa, cross_table
from pipelines.audit.estimates import Interval
from pipelines.audit.findings.wording import (
    MOST_LISTED,
    MOST_TABULATED_CLASSES,
    NO_VALUE,
    counted,
    share_with_limits,
    with_limits,
)
from pipelines.audit.review import CANNOT_ASSESS, Review, Votes
from pipelines.labelled import OFF_SCALE
from pipelines.sections import Listing, Section

# Landis and Koch's words for kappa up to each limit.
STRENGTHS = {0: "no better than chance", 0.2: "slight", 0.4: "fair", 0.6: "moderate", 0.8: "substantial"}


def agreement_section(review: Review, votes: Votes, answers: pd.DataFrame) -> Section:
    """`answers` holds the current ones: expert, row, choice (or CANNOT_ASSESS), is_repeat, seconds."""
    title, label = "Agreement between the experts", review.label
    if answers.empty:
        return Section(title, ["No expert answered in this round."])
    choices = [*(label.classes[code] for code in label.listing), "Cannot assess"]
    places, ranks = np.argsort(label.listing), label.ranks[label.listing] if label.order else None
    first, second = (
        np.where(vote == CANNOT_ASSESS, len(choices) - 1, places[vote])
        for vote in (votes.first, votes.second)
    )
    tables = {
        kind: cross_table(first[rows & votes.both_voted], second[rows & votes.both_voted], len(choices))
        for kind, rows in votes.kinds(review).items()
    }
    assessed = {kind: table[:-1, :-1] for kind, table in tables.items()}
    clauses = [_clause(kind, table, ranks) for kind, table in assessed.items() if table.any()]
    opening = (
        f"The first two experts agreed {'; '.join(clauses)}."
        if clauses
        else "No item was assessed by two experts."
    )
    kappas = _kappas(assessed, ranks)
    return Section(title, [opening, kappas, _cross_tables(tables, choices), _by_expert(answers)])


def _clause(kind: str, table: np.ndarray, ranks: np.ndarray | None) -> str:
    items = {"Flags": "flag", "Controls": "control"}.get(kind, "other item")
    text = f"on {np.trace(table):,} of {counted(table.sum(), items)}"
    if (kappa := cohen_kappa(table)) is None:
        return f"{text} (kappa is undefined: every answer was the same class)"
    if ranks is None or (weighted := cohen_kappa(table, ranks=ranks)) is None:
        return f"{text} (kappa {_rated(kappa)})"
    return f"{text} (weighted kappa {_rated(weighted)}; unweighted {kappa.value:z.2f})"


def _rated(kappa: Interval) -> str:
    strength = next((word for limit, word in STRENGTHS.items() if kappa.value <= limit), "almost perfect")
    return f"{kappa.value:z.2f}: {strength}"


def _kappas(tables: dict[str, np.ndarray], ranks: np.ndarray | None) -> Listing:
    measures: list[tuple[str, str, np.ndarray | None]] = [("Cohen's kappa", "kappa", None)]
    if ranks is not None:
        measures = [("Weighted kappa", "weighted_kappa", ranks), ("Unweighted kappa", "kappa", None)]
    shown, data = [], []
    for kind, table in tables.items():
        agreed, items = int(np.trace(table)), int(table.sum())
        shown.append(
            {"Items": kind, "Assessed by both": items, "Raw agreement": share_with_limits(agreed, items)}
        )
        data.append({"items": kind, "assessed": items, "agreed": agreed})
        for title, name, weighting in measures:
            kappa = cohen_kappa(table, ranks=weighting)
            shown[-1][title] = with_limits(kappa) if kappa else "undefined"
            limits = map(float, (kappa.value, kappa.low, kappa.high)) if kappa else [np.nan] * 3
            data[-1] |= zip((name, f"{name}_low", f"{name}_high"), limits, strict=True)
    caption = (
        "Items that both experts could assess, with 95% intervals. Kappa is 0 for chance agreement and 1 for "
        "perfect agreement. Flags are hard cases and controls lean towards them, so agreement on the whole "
        "table is likely to be higher."
    )
    if ranks is not None:
        caption += (
            " The weights are quadratic: answers two grades apart count four times as much as neighbours."
        )
        if (ranks == OFF_SCALE).any():
            caption += " Weighted kappa leaves out items with an answer outside the scale."
    return Listing(
        "kappa", "Agreement of the first two experts", pd.DataFrame(shown), caption, pd.DataFrame(data)
    )


def _cross_tables(tables: dict[str, np.ndarray], choices: list[str]) -> Listing:
    if len(choices) - 1 > MOST_TABULATED_CLASSES:
        return _disagreements(tables, choices)
    if not any(table[-1].any() or table[:, -1].any() for table in tables.values()):  # all were assessed
        tables, choices = {kind: table[:-1, :-1] for kind, table in tables.items()}, choices[:-1]
    shown = pd.DataFrame(
        [
            (kind, choice, *line)
            for kind, table in tables.items()
            for choice, line in zip(choices, table, strict=True)
        ],
        columns=["Items", "First expert", *(f"Second: {choice}" for choice in choices)],
    )
    caption = "Items by the first expert's answer (lines) and the second's (columns)."
    return Listing("cross-table", "Cross-table of answers", shown, caption)


def _disagreements(tables: dict[str, np.ndarray], choices: list[str]) -> Listing:
    lines = [
        (kind, choices[first], choices[second], table[first, second])
        for kind, table in tables.items()
        for first, second in np.argwhere(table)
    ]
    data = pd.DataFrame(lines, columns=["Items", "First expert", "Second expert", "Count"]).astype(
        {"Count": int}
    )
    shown = data[data["First expert"] != data["Second expert"]].nlargest(MOST_LISTED, "Count")
    caption = "There were none. " * shown.empty + "The CSV has every pair of answers, matching ones too."
    return Listing("cross-table", "Commonest disagreements", shown, caption, data)


def _by_expert(answers: pd.DataFrame) -> Listing:
    votes, repeats = answers[~answers["is_repeat"]], answers[answers["is_repeat"]]
    pairs = repeats.merge(votes, on=["expert", "row"])
    same = (pairs["choice_x"] == pairs["choice_y"]).groupby(pairs["expert"])
    counts = {
        "items": votes.groupby("expert").size(),
        "cannot_assess": (votes["choice"] == CANNOT_ASSESS).groupby(votes["expert"]).sum(),
        "repeats": same.size(),
        "same_answer": same.sum(),
    }
    data = pd.DataFrame(counts).fillna(0).astype(int)
    data["median_seconds"] = votes.groupby("expert")["seconds"].median()
    data = data.reset_index(names="expert")
    shown = pd.DataFrame(
        {
            "Expert": data["expert"],
            "Items": data["items"],
            "Cannot assess": data["cannot_assess"],
            "Hidden repeats": data["repeats"],
            "Same answer again": list(map(share_with_limits, data["same_answer"], data["repeats"])),
            "Seconds an item": [
                NO_VALUE if pd.isna(each) else f"{each:.1f}" for each in data["median_seconds"]
            ],
        }
    )
    caption = (
        "A hidden repeat shows an expert an item again later, and does not vote. Few matching answers mean "
        "that the question is hard to answer from what was shown. Seconds are medians, for all of an item's "
        "questions."
    )
    return Listing("experts", "Consistency and time of each expert", shown, caption, data)
