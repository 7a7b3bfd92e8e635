"""Every kind of input. A record's `kind` is the name under which it is stored."""

from collections.abc import Sequence

from pipelines.inputs.kind import PlainColumns
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.inputs.sensors.layout import looks_like_windows

Input = PlainColumns | SensorWindows


def recognise(names: Sequence[str]) -> Input:
    """The kind that a table with these columns is taken for, unless the user says otherwise."""
    return SensorWindows() if looks_like_windows(names) else PlainColumns()
