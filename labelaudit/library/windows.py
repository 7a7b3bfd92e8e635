"""Raw sensor recordings in, a table of windows out."""

from typing import Any

import pandas as pd

from labelaudit.library.tables import TableSource, open_table, tell
from pipelines.inputs.sensors.recordings.settings import RecordingSettings
from pipelines.inputs.sensors.recordings.windows import make_windows
from pipelines.tables.remarks import file_remarks


def windows(recordings: TableSource, *, label: str, **options: Any) -> pd.DataFrame:
    """Standardise recordings that have one row a sample, and cut them into windows for `sensor=True`.

    The keywords are the fields of `RecordingSettings` (see docs/sensors.md), and those that say how to
    read a table. The result has the columns window, subject, start, split, the label and the samples.
    """
    chosen = {name: options.pop(name) for name in RecordingSettings.names() if name in options}
    settings = RecordingSettings(label, **chosen)
    table = open_table(recordings, **options)
    made = make_windows(table, settings)
    tell([*file_remarks(table), *made.notes], options)
    return made.table
