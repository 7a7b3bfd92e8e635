"""Who was audited: the features overall and by corrected class, as in a paper's first table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from pipelines.audit.findings.wording import MOST_LISTED, NO_VALUE, span
from pipelines.explain.features.variables import (
    MOST_CLASS_COLUMNS,
    MOST_SHOWN,
    Variable,
    level_text,
    listed_levels,
    number_style,
)
from pipelines.labelled import LabelColumn
from pipelines.sections import Listing
from pipelines.tables.readable import is_ticked

INDENT = "\N{EM SPACE}"
QUARTILES = ["median", "q1", "q3"]
COLUMNS = ["characteristic", "category", "class", "n", "percent", *QUARTILES, "mean", "sd"]
Members = Mapping[str, np.ndarray]  # each class's places among the rows, after "" for all of them


@dataclass(frozen=True)
class Entry:
    """A line of the table. Its lists have one item for each of the Members."""

    characteristic: str
    category: str
    cells: list[str]
    figures: Sequence[Mapping[str, float]] = ()  # none in a heading


def cohort_listing(
    features: pd.DataFrame,
    variables: Sequence[Variable],
    label: LabelColumn,
    rows: np.ndarray,
    subjects: np.ndarray | None,
    *,
    one_each: bool = False,
) -> Listing:
    """Of these `rows`, or with `one_each` of each subject's first among them."""
    if one_each and subjects is not None:
        rows, subjects = rows[np.unique(subjects[rows], return_index=True)[1]], None
    subjects = None if subjects is None else subjects[rows]
    classes = {label.classes[code]: np.flatnonzero(label.codes[rows] == code) for code in label.listing}
    classes = {name: places for name, places in classes.items() if len(places)}
    members = {"": np.arange(len(rows))} | (classes if len(classes) <= MOST_LISTED else {})
    sizes = [_totals("Subjects" if one_each else "Rows", [len(each) for each in members.values()])]
    if subjects is not None and _distinct(subjects) < len(rows):
        sizes.append(_totals("Subjects", [_distinct(subjects[each]) for each in members.values()]))
    described = []
    for _, together in groupby(variables, lambda each: (each.question, "" if each.question else each.column)):
        columns = {each: features[each.column].iloc[rows] for each in together}
        described.append(list(_describe(columns, members, subjects)))

    headings = ["All", *classes] if len(classes) <= MOST_CLASS_COLUMNS else ["All"]
    shown = [
        [INDENT + entry.category if entry.category else entry.characteristic, *entry.cells[: len(headings)]]
        for entries in [sizes, *described[:MOST_SHOWN]]
        for entry in entries
    ]
    data = [
        {"characteristic": entry.characteristic, "category": entry.category, "class": name, **figures}
        for entries in [sizes, *described]
        for entry in entries
        for name, figures in zip(members, entry.figures, strict=False)
    ]
    title = (
        "Characteristics"
        + f" by {label.name} (corrected)" * (len(headings) > 1)
        + ", one row a subject" * one_each
    )
    return Listing(
        "characteristics" + "-first-row" * one_each,
        title,
        pd.DataFrame(shown, columns=["Characteristic", *headings]),
        _caption(len(described), len(classes)),
        pd.DataFrame(data, columns=COLUMNS),
    )


def _distinct(subjects: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(subjects)))


def _caption(features: int, classes: int) -> str:
    sentences = []
    if features:
        sentences.append(
            "Median (first to third quartile), or count (share of those with a value). The CSV adds means "
            "and standard deviations."
        )
    if features > MOST_SHOWN:
        sentences.append(f"These are the first {MOST_SHOWN} of {features:,} features; the CSV has all.")
    if classes > MOST_CLASS_COLUMNS:
        where = "; the CSV has each" * (classes <= MOST_LISTED)
        sentences.append(f"{classes} classes are too many to set side by side{where}.")
    return " ".join(sentences)


def _describe(
    columns: Mapping[Variable, pd.Series], members: Members, subjects: np.ndarray | None
) -> Iterator[Entry]:
    """One feature, or the checkboxes of one question."""
    variable, values = next(iter(columns.items()))
    name = variable.question or variable.title
    known = np.any([each.notna() for each in columns.values()], axis=0)
    shares: list[tuple[str, pd.Series, pd.Series]] = []  # a category, its rows, and the cells that it is of
    if variable.question:
        shares = [(box.name, _ticked(each), each) for box, each in columns.items()]
    elif (levels := listed_levels(values, subjects)) is None:
        yield _measured(name, values.to_numpy(), members)
    else:
        shares = [(level_text(level), values == level, values) for level in levels]
        if (others := known & ~values.isin(levels)).any():
            shares.append((f"Rarer values ({values[others].nunique():,})", others, values))
    if shares or not known.any():
        yield Entry(name, "", [""] * len(members))
    for category, chosen, cells in shares:
        yield _share(name, category, chosen.to_numpy(), cells.notna().to_numpy(), members)
    if not known.all():
        yield _totals(name, [int((~known[each]).sum()) for each in members.values()], "Missing")


def _ticked(values: pd.Series) -> pd.Series:
    return values.isin([each for each in values.dropna().unique() if is_ticked(level_text(each))])


def _totals(name: str, counts: Sequence[int], category: str = "") -> Entry:
    return Entry(name, category, [f"{count:,}" for count in counts], [{"n": count} for count in counts])


def _share(name: str, category: str, chosen: np.ndarray, known: np.ndarray, members: Members) -> Entry:
    pairs = [(chosen[each].sum(), known[each].sum()) for each in members.values()]
    cells = [f"{part:,} ({part / whole:.1%})" if whole else NO_VALUE for part, whole in pairs]
    figures = [{"n": part, "percent": 100 * part / whole if whole else np.nan} for part, whole in pairs]
    return Entry(name, category, cells, figures)


def _measured(name: str, values: np.ndarray, members: Members) -> Entry:
    figures = []
    for places in members.values():
        own = pd.Series(values[places]).dropna()
        quartiles = dict(zip(QUARTILES, own.quantile([0.5, 0.25, 0.75]), strict=True))
        figures.append({"n": len(own), **quartiles, "mean": own.mean(), "sd": own.std()})
    style = number_style([each[key] for each in figures for key in QUARTILES])

    def cell(figure: Mapping[str, float]) -> str:
        median, low, high = (format(figure[key], style) for key in QUARTILES)
        return f"{median} ({span(low, high)})" if figure["n"] else NO_VALUE

    return Entry(name, "", list(map(cell, figures)), figures)
