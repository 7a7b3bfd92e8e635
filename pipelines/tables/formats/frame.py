"""A DataFrame as cells: the user's own, or what a library made of a file with names and types."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.grid import Grid, Origin
from pipelines.tables.limits import check_shape

COMPOUND = (bytes, list, dict, np.ndarray)


def read_frame(frame: pd.DataFrame, origin: Origin) -> Grid:
    check_shape(*frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    declared = {i: dtype for i, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.CategoricalDtype)}
    origin = replace(
        origin,
        category_columns=list(declared),
        compound_columns=[i for i, (_, series) in enumerate(frame.items()) if _is_compound(series)],
        class_orders={
            str(frame.columns[i]): list(map(str, dtype.categories))
            for i, dtype in declared.items()
            if dtype.ordered
        },
    )
    return Grid(frame_cells(frame), np.arange(1, len(frame) + 1, dtype=np.int32), origin, is_named=True)


def frame_cells(frame: pd.DataFrame) -> pa.Table:
    """Numbers stay numbers; everything else becomes text."""
    columns = []
    for _, series in frame.items():
        if series.dtype.kind in "iuf":
            columns.append(pa.array(series, from_pandas=True))
        else:
            texts = series.map(_in_full, na_action="ignore") if _is_compound(series) else series
            columns.append(pc.fill_null(pa.array(texts.astype("str")).cast(pa.string()), ""))
    return pa.table(columns, [str(name) for name in frame.columns])


def _is_compound(series: pd.Series) -> bool:
    values = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    return values.dtype == object and any(issubclass(kind, COMPOUND) for kind in set(map(type, values)))


def _in_full(value: Any) -> str:
    if isinstance(value, bytes):
        return value.hex()
    if not isinstance(value, COMPOUND):
        return str(value)
    return json.dumps(
        value,
        ensure_ascii=False,
        default=lambda one: one.tolist() if hasattr(one, "tolist") else _in_full(one),
    )
