"""The columns of a row id as one text a row."""

import pandas as pd

JOINT = " / "


def join_ids(columns: pd.DataFrame) -> pd.Series:
    """Such as `17 / visit 2`, and different for rows that differ. A single column stays as it is."""
    if columns.shape[1] == 1:
        return columns.iloc[:, 0]
    first, *rest = map(_quoted, _parts(columns))
    for part in rest:
        first = first + JOINT + part
    # Empty parts at the end are dropped, so that an id outlives the first repeated form of a later export.
    return first.str.replace(f"({JOINT})+$", "", regex=True).rename(JOINT.join(columns))


def file_stems(columns: pd.DataFrame) -> pd.Series:
    """Such as `17_visit 2`: how the names of a row's files begin. Two rows may have the same."""
    if columns.shape[1] == 1:
        return columns.iloc[:, 0]
    first, *rest = _parts(columns)
    for part in rest:
        first = first + part.mask((first != "") & (part != ""), "_" + part)
    return first.rename("_".join(columns))


def _quoted(part: pd.Series) -> pd.Series:
    return part.mask(part.str.contains('[/"]'), '"' + part.str.replace('"', '""') + '"')


def _parts(columns: pd.DataFrame) -> list[pd.Series]:
    """A column of whole numbers with gaps, as a repeat instance is, comes back from pandas as 1.0."""
    return [part.str.replace(r"^(\d+)\.0$", r"\1", regex=True) for _, part in columns.items()]
