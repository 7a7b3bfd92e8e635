"""`labelaudit.counterfactuals`: what would have to change for the model to predict another class."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labelaudit.library.tables import (
    TableSource,
    input_kind,
    load,
    load_new_rows,
    open_table,
    refuse_contents,
    tell,
    with_index,
)
from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import AuditSettings
from pipelines.errors import InputError
from pipelines.explain.counterfactuals import held_out
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.lines import counterfactual_lines
from pipelines.explain.counterfactuals.search import Found, Search
from pipelines.explain.counterfactuals.wording import PLACEHOLDER_REMEDY, REMEDY, placeholder_note, shortage
from pipelines.models.threads import single_threaded
from pipelines.progress import Progress, silent, stretch
from pipelines.tables.dictionary.record import display_names
from pipelines.tables.spellings import find_name, matching_names

MOST_SHORTAGES_TOLD = 5


def counterfactuals(
    table: TableSource,
    *,
    label: str | Sequence[str],
    desired: object = None,
    fixed: str | Sequence[str] | None = None,
    ranges: Mapping[str, Sequence[float | None]] | None = None,
    directions: Mapping[str, str] | None = None,
    probability: float | None = None,
    proximity: float = Goal.proximity,
    diversity: float = Goal.diversity,
    count: int = Goal.count,
    limit: int | None = None,
    new: TableSource | None = None,
    method: str = AuditSettings.method,
    seed: int = 0,
    classifier: Any = AuditSettings.classifier,
    sensor: bool | None = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Counterfactuals for the rows that the model of their fold does not predict as `desired`.

    >>> labelaudit.counterfactuals(frame, label="lordosis", desired="no", fixed=["age"])  # doctest: +SKIP

    Parameters
    ----------
    desired : the class to reach. By default the healthy or negative one.
    fixed : features that must stay as they are. By default age and sex, unless given a range or direction.
    ranges : by feature, the (lowest, highest) value that it may be changed to. None, and the default,
        is that end of the real subjects' values, without outliers and placeholders such as a BMI of 0.
    directions : by feature, "up" or "down".
    probability : the least probability of `desired`. By default it only has to be the likeliest class.
    proximity, diversity : weights from 0 to 10, for staying close and for differing from each other.
    count : how many counterfactuals to find for each row.
    limit : explain only the first so many rows that are predicted otherwise.
    new : explain these rows instead, with a model trained on all of `table`.
    sensor : False takes a table that looks like sensor windows for plain columns. Windows are refused.
    options : as for `labelaudit.flag`.

    Returns
    -------
    One line a counterfactual: `row` (from 1), the id if given, `counterfactual` (from 1, the smallest
    change first), every feature, the `probability` of the `desired_class`, and `probability_CLASS` for each
    class. Rows with too few give a warning.
    """
    if limit is not None and limit < 1:
        raise InputError("The limit must be 1 or more.")
    settings = AuditSettings(method, seed, classifier)
    opened = open_table(table, **options)
    if reason := input_kind(opened, sensor, options).no_counterfactuals:
        raise InputError(f"The rows are sensor windows, which have no counterfactuals. {reason}", "sensor")
    data, _ = load(opened, label=label, sensor=False, method=method, **options)
    refuse_contents(data, lambda texts: f"There are no counterfactuals for text. {texts.no_counterfactuals}")
    if len(data.labels) > 1:
        raise InputError(
            "Counterfactuals explain one label column at a time. Name one and ignore the others."
        )
    column, titles = data.labels[0], display_names(opened.dictionary.displays)
    names = {titles[name]: name for name in data.features if name in titles}
    names |= {name: name for name in data.features}
    cohort = Cohort.of(data, column, seed)
    usual = Goal.usual(cohort, titles)
    ranges = {_feature(name, names): ends for name, ends in (ranges or {}).items()}
    directions = {_feature(name, names): way for name, way in (directions or {}).items()}
    desired = usual.desired if desired is None else opened.about(column.name).in_words(str(desired))
    if fixed is None:
        fixed = [name for name in usual.fixed if name not in {*ranges, *directions}]
    goal = Goal(
        desired=find_name(str(desired), column.classes, "class"),
        probability=probability,
        fixed=list(_features([fixed] if isinstance(fixed, str) else fixed, names)),
        ranges=ranges,
        directions=directions,
        proximity=proximity,
        diversity=diversity,
        count=count,
    )
    search = Search(cohort, goal, seed)
    if note := placeholder_note(search.plausible, titles):
        tell([f"{note} {PLACEHOLDER_REMEDY}"], options)
    subjects = data if new is None else load_new_rows(new, data, opened.dictionary.displays, **options)
    points = search.space.columns.to_matrix(subjects.features)
    if new is None:
        folds = assign_folds(data, column, settings)
        predictors = held_out.fit_folds(data, column, folds, settings, stretch(progress, 0, 0.5))
    else:
        progress(0, "training on all rows")
        folds, predictors = np.zeros(len(points), int), [held_out.fit_final(data, column, settings)]
    with single_threaded():
        predicted = held_out.predict_held_out(predictors, folds, points).argmax(axis=1)
        rows = np.flatnonzero(predicted != search.desired)[:limit]
        found = held_out.search_held_out(search, predictors, folds, points, rows, stretch(progress, 0.5, 1))
    tell(_remarks(found, goal), options)
    lines = counterfactual_lines(search, found, subjects.id_parts)
    return with_index(lines, table if new is None else new)


def _feature(wanted: object, names: Mapping[str, str]) -> str:
    """`names` has each feature by its own name and its display name. Its own comes first, in any case."""
    own = list(dict.fromkeys(names.values()))
    known = own if matching_names(str(wanted), own) else list(names)
    return names[find_name(str(wanted), known, "feature")]


def _features(wanted: Sequence[str], names: Mapping[str, str]) -> Iterator[str]:
    """`a,b` means two features, unless one has that very name."""
    for text in map(str, wanted):
        for part in [text] if text in names else text.split(","):
            yield _feature(part, names)


def _remarks(found: Mapping[int, Found], goal: Goal) -> Iterator[str]:
    if not found:
        yield f"Every row is already predicted as {goal.desired!r}."
    short = {row: text for row, result in found.items() if (text := shortage(result, goal.count))}
    for row in list(short)[:MOST_SHORTAGES_TOLD]:
        yield f"Row {row + 1}: {short[row]}"
    if short:
        yield f"{len(short):,} of {len(found):,} rows have fewer than {goal.count} counterfactuals. {REMEDY}"
