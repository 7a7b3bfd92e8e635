"""Turn a table and its roles into the arrays that an audit works on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.errors import InputError
from pipelines.labelled import Contents, LabelledData
from pipelines.models.contents.copies import find_copies
from pipelines.models.near_copies import find_near_copies
from pipelines.roles.identifiers import refuse_identifiers
from pipelines.roles.order import on_scale
from pipelines.roles.record import Roles
from pipelines.roles.splits import read_parts
from pipelines.tables.spellings import categorise, fold, shorten
from pipelines.tables.table import Table
from pipelines.tables.values import (
    id_cells,
    read_categories,
    read_classes,
    read_ids,
    read_label,
    read_numbers,
)


def prepare(table: Table, roles: Roles, *, needs_features: bool = True) -> LabelledData:
    roles.check(needs_features=needs_features)
    refuse_identifiers(
        table, [*roles.labels, *roles.features, *roles.probabilities, roles.rater, roles.split]
    )
    labels = tuple(
        on_scale(read_label(table, name, roles.positive.get(name)), roles.ordered.get(name, ()))
        for name in roles.labels
    )
    if roles.id:
        read_ids(table, roles.id)  # refuses gaps and repeats
    ids = id_cells(table, roles.id) if roles.id else None
    features = read_features(table, roles)
    groups = read_groups(table, roles.group) if roles.group else None
    if roles.near_copies and groups is None:
        copies = find_near_copies(each.to_numpy() for _, each in features.items() if each.dtype == float)
        groups = copies.units() if copies else None
    raters = _read_raters(table, roles.rater) if roles.rater else None
    parts = read_parts(table, roles.split) if roles.split else None
    data = LabelledData(features, labels, ids, groups, raters, parts)
    if not roles.contents:
        return data
    texts = pd.DataFrame({name: table.text(name) for name in roles.text_features}, index=features.index)
    alike = None if roles.images else find_copies(texts, features)  # else found together with the images
    return replace(data, contents=Contents(texts), copies=alike)


def read_features(table: Table, roles: Roles) -> pd.DataFrame:
    columns = {name: _read_feature(table, name, roles) for name in roles.plain_features}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)


def is_categorical(table: Table, name: str, roles: Roles) -> bool:
    if name in roles.text:
        return False
    # A declared column is not parsed, so that codes such as 1,234 raise no question about decimal marks.
    return name in roles.categorical or roles.is_categorical(name, table.column(name).kind)


def _read_feature(table: Table, name: str, roles: Roles) -> np.ndarray | pd.Categorical:
    if is_categorical(table, name, roles):
        categories = read_categories(table, name)
        return pd.Categorical.from_codes(categories.codes, pd.Index(categories.names, dtype="str"))
    column = table.column(name)
    if name not in roles.numeric and column.kind in ("date", "text"):
        raise InputError(
            f"Column {shorten(name)} holds {'dates' if column.kind == 'date' else 'free text'}, which the "
            "model cannot use. Ignore it, turn it into a number (such as an age), or declare it categorical."
        )
    return read_numbers(table, name)


def read_groups(table: Table, name: str) -> np.ndarray:
    """A row without a subject is a subject of its own."""
    subjects = pc.utf8_trim_whitespace(table.strings(name)).to_pandas()
    codes = pd.factorize(subjects.mask(subjects == ""))[0]
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def count_subjects(table: Table, group: str, label: str) -> int:
    """Those with a label."""
    return len(np.unique(read_groups(table, group)[read_classes(table, label).codes >= 0]))


def _read_raters(table: Table, name: str) -> pd.Series:
    raters = categorise(table.distinct(name), (), fold)
    return pd.Series(np.array([*raters.names, ""], object)[raters.codes], dtype="str", name=name)
