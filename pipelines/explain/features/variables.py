"""Features as a paper lists them: by their names, and with no value that could point to one person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.roles.record import Roles
from pipelines.tables.dictionary.record import Display
from pipelines.tables.readable import readable
from pipelines.tables.table import Table

MOST_LEVELS = 10
FEWEST_SUBJECTS = 5  # of a listed category, where there are more than MOST_LEVELS
MOST_SHOWN = 40  # features on a page; the CSV has all
MOST_CLASS_COLUMNS = 8
MOST_DECIMALS = 6


@dataclass(frozen=True)
class Variable:
    column: str
    name: str  # of a checkbox, its answer
    unit: str = ""
    help: str = ""
    question: str = ""  # set exactly for a checkbox

    @property
    def title(self) -> str:
        if self.question:
            return f"{self.question}: {self.name}"
        return f"{self.name} ({self.unit})" if self.unit else self.name


def list_variables(table: Table, roles: Roles, display: Mapping[str, Display]) -> list[Variable]:
    """The features, with a question's checkboxes side by side. Never one that names a person."""
    names = [name for name in roles.features if name not in (roles.group, roles.rater)]
    single = {line.columns[0]: line for line in readable(table, names, (), display, join_boxes=False)}
    variables = []
    for line in readable(table, names, (), display):
        question = line.name if line.is_checkboxes else ""
        for column in line.columns:
            name = single[column].name.removeprefix(f"{question}: ")
            variables.append(Variable(column, name, line.unit, single[column].help, question))
    return variables


def listed_levels(values: pd.Series, subjects: np.ndarray | None) -> list[str] | list[float] | None:
    """The categories to name, in their order, or the two values of a column such as 0 and 1. Else None."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        ends = values.agg(["min", "max"]).dropna().unique().tolist()
        return ends if values.dropna().isin(ends).all() else None
    sizes = values.value_counts(sort=False)
    if (sizes > 0).sum() <= MOST_LEVELS:
        return sizes.index[sizes > 0].tolist()
    if subjects is not None:
        sizes = pd.Series(subjects, values.index).groupby(values, observed=False).nunique()
    return sizes[sizes >= FEWEST_SUBJECTS].nlargest(MOST_LEVELS).sort_index().index.tolist()


def level_text(level: str | float) -> str:
    return level if isinstance(level, str) else f"{level:z.10g}"


def number_style(numbers: Sequence[float] | np.ndarray) -> str:
    """One format for them all: three digits, more if they lie close together, and no idle zeros."""
    known = np.array(numbers)[~np.isnan(numbers)]
    if not known.any():
        return "z.0f"
    largest, spread = np.abs(known).max(), np.ptp(known)
    decimals = int(max(2 - np.floor(np.log10(largest)), -np.floor(np.log10(spread or 1)), 0))
    if decimals > MOST_DECIMALS or largest >= 1e9:
        return ".3g"
    needed = next(n for n in range(decimals + 1) if (known.round(n) == known.round(decimals)).all())
    return f"z.{needed}f"
