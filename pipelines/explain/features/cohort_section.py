"""The cohort and its features, for a manuscript."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pipelines.audit.findings.wording import counted
from pipelines.audit.review import Review
from pipelines.explain.counterfactuals.plausible import Plausible
from pipelines.explain.counterfactuals.space import FeatureSpace
from pipelines.explain.features.cohort_table import cohort_listing
from pipelines.explain.features.variables import MOST_LEVELS, MOST_SHOWN, Variable
from pipelines.inputs.kind import InputKind
from pipelines.roles.record import Roles
from pipelines.sections import Chart, Listing, Section
from pipelines.tables.spellings import first_few

SAMPLE_ROWS = 2000  # in which to look for numbers that stand for no value


def cohort_section(
    review: Review,
    features: pd.DataFrame,
    variables: Sequence[Variable],
    roles: Roles,
    kind: InputKind,
    groups: np.ndarray | None,
) -> Section:
    """`features` has the texts too. Of a text only its length is told, and of a signal nothing."""
    label, rows = replace(review.label, codes=review.corrected), np.flatnonzero(review.labelled)
    subjects = groups if roles.group else None  # else they are sets of near-copies
    bundled = kind.bundled(roles.features)
    single = [each for each in variables if each.column not in bundled]
    described = [each for each in single if each.column in features]
    plain = [each for each in described if each.column not in roles.text]
    texts = [replace(each, unit="characters") for each in described if each.column in roles.text]
    lengths = {each.column: features[each.column].str.len().replace(0, np.nan) for each in texts}
    table = (features.assign(**lengths), [*plain, *texts], label, rows, subjects)

    blocks: list[str | Listing | Chart] = [_scope(review, subjects), cohort_listing(*table)]
    blocks += _placeholders(features, plain, rows)
    if described and subjects is not None and np.bincount(subjects[rows]).max() > 1:
        blocks += [
            "Below, each subject counts once, with the first of their audited rows in the file. That is "
            "their first visit only if the file is in the order of time.",
            cohort_listing(*table, one_each=True),
        ]
    if variables or roles.images:
        blocks.append(_feature_listing(features, single, roles, kind))
    return Section("The cohort", blocks)


def _scope(review: Review, subjects: np.ndarray | None) -> str:
    rows = review.labelled
    text = f"The audit covered {counted(rows.sum(), 'row')}"
    if not rows.all():
        text += f" of the table's {len(rows):,}"
    if subjects is None:
        return f"{text}. It had no subject column, so these are counts of rows and not of people."
    sizes = np.unique(subjects[rows], return_counts=True)[1]
    text += f", from {counted(len(sizes), 'subject')}"
    if sizes.max() == 1:
        return f"{text} with one row each."
    spread = f"{sizes.min():,} to {sizes.max():,} rows each (median {np.median(sizes):,g})"
    text += f" with {spread if np.ptp(sizes) else f'{sizes.max():,} rows each'}."
    text += " The table counts rows, so a subject counts as often as they have one."
    classes = pd.Series(review.corrected[rows]).groupby(subjects[rows]).nunique()
    if mixed := (classes > 1).sum():
        text += f" For {counted(mixed, 'subject')} the rows differ in class, so classes share subjects."
    return text


def _placeholders(features: pd.DataFrame, variables: Sequence[Variable], rows: np.ndarray) -> Iterator[str]:
    numeric = [each for each in variables if features[each.column].dtype == float]
    if not numeric:
        return
    sample = features[[each.column for each in numeric]].iloc[rows[:: len(rows) // SAMPLE_ROWS + 1]]
    found = Plausible.of(FeatureSpace.of(sample), sample.to_numpy(), np.zeros(len(sample), int)).placeholders
    named = [
        f"{code:g} in {each.name} ({counted((features[each.column].iloc[rows] == code).sum(), 'row')})"
        for place, each in enumerate(numeric)
        for code in found.get(place, ())
    ]
    if named:
        yield (
            f"Check whether these stand for “not measured”: {first_few(named, MOST_LEVELS)}. They lie "
            "apart from the other values, and count as measurements here."
        )


def _feature_listing(
    features: pd.DataFrame, variables: Sequence[Variable], roles: Roles, kind: InputKind
) -> Listing:
    def kind_of(variable: Variable) -> str:
        if variable.question or variable.column in roles.text:
            return "Checkbox" if variable.question else "Text"
        return "Number" if features[variable.column].dtype == float else "Category"

    lines = [
        (each.title, each.column * (each.column != each.name), kind_of(each), each.help)
        for each in variables
        if each.column in features
    ]
    lines += [
        (title, f"{columns[0]} to {columns[-1]}", f"Signal of {counted(len(columns), 'sample')}", "")
        for title, columns in kind.bundles(roles.features).items()
    ]
    lines += [("Images", "", "Image", "")] * roles.images
    data = pd.DataFrame(lines, columns=["Feature", "In the file", "Kind", "Description"])
    caption = "Names, units and descriptions are those of the dataset's columns when this run was scored."
    if len(data) > MOST_SHOWN:
        caption += f" These are the first {MOST_SHOWN} of {len(data):,}; the CSV has all."
    return Listing("features", "Features", data.loc[:, (data != "").any()][:MOST_SHOWN], caption, data)
