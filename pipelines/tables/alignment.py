"""Read a second table in the terms of the first: corrected labels, or new rows to predict."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.labelled import NO_LABEL, LabelColumn, LabelledData
from pipelines.tables.remarks import file_remarks, number_remarks
from pipelines.tables.spellings import Categories, fold, fold_truth, matching_names, shorten, some
from pipelines.tables.table import Table
from pipelines.tables.values import id_cells, read_categories, read_classes, read_ids, read_numbers


def corrected_labels(table: Table, data: LabelledData) -> dict[str, np.ndarray]:
    """Class codes for every row of `data`. Rows that `table` omits or leaves blank keep their label."""
    rows = _matching_rows(table, data)
    corrected = {}
    for label in data.labels:
        codes = _class_codes(table, label)
        corrected[label.name] = label.codes.copy()
        corrected[label.name][rows[codes != NO_LABEL]] = codes[codes != NO_LABEL]
    return corrected


def new_rows(
    table: Table, data: LabelledData, other_names: Mapping[str, Sequence[str]] | None = None
) -> tuple[LabelledData, list[str]]:
    """The table with the features and categories of `data`, and remarks on how it was read."""
    features: dict[str, np.ndarray | pd.Categorical] = {}
    remarks = file_remarks(table)
    own_names = _own_names(table, list(data.features), other_names or {})
    for (name, dtype), own_name in zip(data.features.dtypes.items(), own_names, strict=True):
        if isinstance(dtype, pd.CategoricalDtype):
            categories = read_categories(table, own_name)
            codes, unknown = _recode(categories, list(dtype.categories))
            features[str(name)] = pd.Categorical.from_codes(codes, dtype=dtype)
            if unknown:
                remarks.append(f"Column {name!r}: not in the training table, so missing: {some(unknown)}.")
        else:
            features[str(name)] = read_numbers(table, own_name)
            remarks += number_remarks(table, own_name)
    names = _id_columns(table, data)  # new rows may repeat an id, as follow-up visits do
    ids = id_cells(table, names) if names else None
    return LabelledData(pd.DataFrame(features), (), ids), remarks


def _own_names(table: Table, names: Sequence[str], other_names: Mapping[str, Sequence[str]]) -> list[str]:
    """Each feature's column, under its name or else one of its other names."""
    taken: dict[str, str] = {}
    for name in names:
        known = (each for each in (name, *other_names.get(name, ())) if matching_names(each, table.names))
        own_name = table.find(next(known, name))
        if own_name in taken:
            raise InputError(
                f"Column {shorten(own_name)} could be {shorten(taken[own_name])} or {shorten(name)}. "
                "Give each its own column, named as in the training table."
            )
        taken[own_name] = name
    return list(taken)


def _id_columns(table: Table, data: LabelledData) -> list[str]:
    """Those that the table has."""
    return [name for part in data.id_parts for name in matching_names(str(part.name), table.names)[:1]]


def _matching_rows(table: Table, data: LabelledData) -> np.ndarray:
    if _id_columns(table, data):  # half an id would match the wrong visits, so `find` insists on each column
        ids = read_ids(table, [table.find(str(part.name)) for part in data.id_parts])
        rows = pd.Index(data.ids).get_indexer(ids)
        if (rows < 0).any():
            row = int(rows.argmin())
            raise InputError(f"Id {shorten(ids[row])} on {table.place(row)} is not in the original table.")
        return rows
    if len(table) != len(data.features):
        raise InputError(
            f"It has {len(table):,} rows and the original has {len(data.features):,}. "
            "Keep every row, or match rows by an id column.",
            "id",
        )
    _check_order(table, data)
    return np.arange(len(table))


def _check_order(table: Table, data: LabelledData) -> None:
    """Without ids a sorted copy would put labels on the wrong rows, so the features must agree."""
    texts = data.contents.texts.items() if data.contents else ()
    for name, values in (*data.features.items(), *texts):
        for own_name in matching_names(str(name), table.names)[:1]:
            if values.dtype == "str":  # a spreadsheet may change line breaks, and an export escapes formulas
                same = (_letters(table.text(own_name)) == _letters(values)).to_numpy()
            elif isinstance(values.dtype, pd.CategoricalDtype):
                codes = _recode(read_categories(table, own_name), list(values.cat.categories))[0]
                same = codes == values.cat.codes.to_numpy()
            else:  # a spreadsheet may round what it saves
                same = np.isclose(table.column(own_name).numbers, values, rtol=1e-4, equal_nan=True)
            if not same.all():
                raise InputError(
                    f"Column {name!r} differs from the original on {table.place(int(same.argmin()))}. "
                    "Keep the rows in their order, or match them by an id column.",
                    "id",
                )


def _letters(texts: pd.Series) -> pd.Series:
    return texts.str[:200].str.replace(r"[\s']", "", regex=True).str[:100]


def _class_codes(table: Table, label: LabelColumn) -> np.ndarray:
    classes = read_classes(table, table.find(label.name))
    codes, unknown = _recode(classes, label.classes)
    if unknown:
        row = int(np.argmax(classes.codes == classes.names.index(unknown[0])))
        raise InputError(
            f"{shorten(unknown[0])} on {table.place(row)} is not a class of {shorten(label.name)}. "
            f"The classes are {some(label.classes)}."
        )
    return codes


def _recode(found: Categories, known: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Codes into `known` (-1 where there is no match), and the names without a match."""
    exact = {name: code for code, name in enumerate(known)}
    folded = {key(name): code for key in (fold_truth, fold) for name, code in exact.items()}
    codes = [
        exact.get(name, folded.get(fold(name), folded.get(fold_truth(name), -1))) for name in found.names
    ]
    unknown = [name for name, code in zip(found.names, codes, strict=True) if code < 0]
    return np.array([*codes, -1])[found.codes], unknown
