"""Which columns of a recording are signals, and their values in m/s² and rad/s."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.inputs.sensors.recordings.settings import (
    ACCEL_NAME,
    ACCEL_UNITS,
    GYRO_NAME,
    GYRO_UNITS,
    RecordingSettings,
    named_like,
)
from pipelines.tables.spellings import some
from pipelines.tables.table import Table
from pipelines.tables.values import read_numbers

AXIS = re.compile(r"(?<![a-z])[xyz](?![a-z])|[XYZ](?![a-zA-Z])|[xyz]$")
FASTEST_TURN = 35  # rad/s: the range of the usual 2,000 deg/s gyroscope


@dataclass(frozen=True, eq=False)
class Channels:
    names: list[str]
    values: np.ndarray  # rows x channels, the accelerometer's first
    accelerations: int


def read_channels(
    table: Table, settings: RecordingSettings, taken: set[str], order: np.ndarray, notes: list[str]
) -> Channels:
    """`taken` are the columns with another role, and `order` lists the rows in time order."""
    accel, gyro, other = (
        [table.find(n) for n in names] for names in (settings.accel, settings.gyro, settings.other)
    )
    free = [name for name in table.names if name not in taken and table.column(name).kind == "number"]
    if not (accel or gyro or other):
        accel, gyro = named_like(ACCEL_NAME, free), named_like(GYRO_NAME, free)
    columns = accel + gyro + other
    if not columns:
        raise InputError("No column is named like an accelerometer or a gyroscope. Name the signal columns.")
    if len(set(columns) - taken) < len(columns):
        raise InputError("A signal column can be named only once, and cannot be the time, subject or label.")
    if unused := [name for name in free if name not in columns]:
        notes.append(f"Not used as signals: {some(unused)}.")
    for name in columns:
        if table.column(name).kind == "empty":
            raise InputError(f"The signal column {name!r} is empty.")
        if strays := len(table.column(name).strays):
            notes.append(f"{strays:,} cells of {name!r} are not numbers, and count as missing.")
    values = np.column_stack([read_numbers(table, name) for name in columns])
    accelerations, turns = values[:, : len(accel)], values[:, len(accel) : len(accel) + len(gyro)]
    if accel:
        accelerations *= ACCEL_UNITS[settings.accel_unit or _accel_unit(accelerations[order, :3], notes)]
    if gyro:
        turns *= GYRO_UNITS[settings.gyro_unit or _gyro_unit(turns, notes)]
    (accel_names, accel_order), (gyro_names, gyro_order) = _standard("accel", accel), _standard("gyro", gyro)
    arranged = [columns.index(name) for name in accel_order + gyro_order + other]
    return Channels(accel_names + gyro_names + other, values[:, arranged], len(accel))


def _standard(sensor: str, columns: list[str]) -> tuple[list[str], list[str]]:
    """Names such as accel-x, which let datasets share an encoder, and the columns in their order."""
    if len(columns) != 3:
        return columns, columns
    axes = [(AXIS.findall(column) or [""])[-1].lower() for column in columns]
    ordered = [columns[axes.index(axis)] for axis in "xyz"] if sorted(axes) == list("xyz") else columns
    return [f"{sensor}-{axis}" for axis in "xyz"], ordered


def _accel_unit(values: np.ndarray, notes: list[str]) -> str:
    """Movement averages out and leaves gravity, whose size gives the unit away."""
    steady = pd.DataFrame(values).groupby(np.arange(len(values)) // 100).mean().dropna()
    size = np.median(np.linalg.norm(steady, axis=1)) if len(steady) else 0
    for unit, factor in ACCEL_UNITS.items():
        if 0.8 < size * factor / ACCEL_UNITS["g"] < 1.2:
            notes.append(f"Going by gravity, the accelerometer is in {unit}.")
            return unit
    raise InputError("The accelerometer shows no gravity to tell its unit by. State the unit.", "accel_unit")


def _gyro_unit(values: np.ndarray, notes: list[str]) -> str:
    unit = "deg/s" if (np.abs(values) > FASTEST_TURN).mean() > 0.001 else "rad/s"
    notes.append(f"Going by its range, the gyroscope is in {unit}.")
    return unit
