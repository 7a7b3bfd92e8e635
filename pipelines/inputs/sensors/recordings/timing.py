"""When each sample was taken, and which samples form an unbroken stretch of one recording."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.inputs.sensors.recordings.settings import TIME_UNITS, RecordingSettings
from pipelines.tables.table import Table

LONGEST_GAP = 0.25  # seconds; a longer silence is never bridged, unless it is under three samples


@dataclass(frozen=True, eq=False)
class Timing:
    seconds: np.ndarray  # for each row of the table
    step: float  # the usual time between samples
    stretches: list[np.ndarray]  # rows, in time order


def longest_gap(step: float) -> float:
    return max(LONGEST_GAP, 3 * step)


def read_timing(
    table: Table, time: str | None, recordings: np.ndarray, settings: RecordingSettings, notes: list[str]
) -> Timing:
    """`recordings` has a code for each row, shared by the rows of one subject and session."""
    if settings.recorded_rate:
        clock = pd.Series(recordings).groupby(recordings).cumcount().to_numpy(float)
        unit: float | None = 1 / settings.recorded_rate
    elif time is None:
        raise InputError("No time column found. Name it, or give the rate at which the rows were recorded.")
    else:
        clock, unit = _read_clock(table, time, settings)
    if untimed := np.isnan(clock).sum():
        notes.append(f"{untimed:,} rows have no time and were left out.")
    rows = np.flatnonzero(~np.isnan(clock))
    rows = rows[np.argsort(recordings[rows], kind="stable")]
    if np.mean(np.diff(clock[rows]) < 0) > 0.2:  # the file is not in time order at all
        rows = rows[np.lexsort((clock[rows], recordings[rows]))]
    same_recording = np.diff(recordings[rows]) == 0
    steps = np.diff(clock[rows])[same_recording]
    if not len(steps) or np.mean(steps > 0) < 0.45:
        raise InputError(
            "Most rows have the same time as another row of their subject. Name the column that tells a "
            "subject's recordings apart, or give the rate at which the rows were recorded."
        )
    tick = float(np.median(steps[steps > 0]))
    unit = unit or _guess_unit(tick)
    seconds, step = clock * unit, tick * unit
    # A short step back is a late packet, and is sorted into place. A long one is a clock that restarted.
    breaks = np.flatnonzero(~same_recording | (np.abs(np.diff(seconds[rows])) > longest_gap(step))) + 1
    stretches = [part[np.argsort(seconds[part], kind="stable")] for part in np.split(rows, breaks)]
    notes.append(f"Recorded at about {1 / step:.4g} Hz, in {len(stretches):,} unbroken stretches.")
    return Timing(seconds, step, stretches)


def _read_clock(table: Table, name: str, settings: RecordingSettings) -> tuple[np.ndarray, float | None]:
    column = table.column(name)
    if column.kind == "number":
        return column.numbers, TIME_UNITS.get(settings.time_unit or "")
    text = table.text(name).str.strip().str.replace(",", ".")
    text = text.str.replace(r"^(?=\d{1,2}:)", "1970-01-01 ", regex=True)  # a time of day alone
    moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if (unread := np.flatnonzero(moments.isna() & (text != ""))).size:
        raise InputError(
            f"The time on {table.place(unread[0])} is neither a number nor like 2024-05-31 14:03:07.25."
        )
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float), 1.0


def _guess_unit(tick: float) -> float:
    """Units are a thousand apart, so only one gives a rate that a wearable sensor would have."""
    for unit in TIME_UNITS.values():
        if 2 < 1 / (tick * unit) < 999:
            return unit
    raise InputError(
        f"The time goes up by {tick:g} a row, which does not show its unit. Name the unit, or give the rate "
        "at which the rows were recorded."
    )
