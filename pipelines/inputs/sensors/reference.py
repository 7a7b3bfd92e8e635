import pandas as pd

from pipelines.inputs.sensors.layout import window_layout
from pipelines.tables.table import Table
from pipelines.tables.values import read_numbers


def samples_of(table: Table) -> pd.DataFrame:
    """The windows of another dataset, without its labels, for an encoder to be fitted on."""
    return pd.DataFrame({name: read_numbers(table, name) for name in window_layout(table.names).columns})
