"""How raw recordings are to be turned into windows. Free of numeric imports, for forms and `--help`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field
from typing import Any

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import FEWEST_SAMPLES
from pipelines.options import Options, option, seed_option

# What one unit is in seconds, in m/s² and in rad/s.
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
ACCEL_UNITS = {"m/s2": 1.0, "g": 9.80665, "mg": 9.80665e-3}
GYRO_UNITS = {"rad/s": 1.0, "deg/s": math.pi / 180}
RATES: dict[str, Any] = {"least": 1, "most": 10_000, "metavar": "HZ"}

TIME_NAME = re.compile(r"^t$|time|^seconds|^elapsed", re.IGNORECASE)
LABEL_NAME = re.compile(r"activity|label|^class", re.IGNORECASE)
ACCEL_NAME = re.compile(r"acc(?!ura)|^a[\s._-]?[xyz]\b", re.IGNORECASE)
GYRO_NAME = re.compile(r"gyr|rotation[\s._-]?rate|^g[\s._-]?[xyz]\b", re.IGNORECASE)


def _unit(title: str, units: Mapping[str, float]) -> Any:
    return option(None, title, choices={unit: unit for unit in units})


def _signals(title: str, description: str) -> Any:
    return option((), title, description, metavar="COL")


@dataclass(frozen=True)
class RecordingSettings(Options):
    """Columns and units that are left empty are worked out from the table."""

    label: str = option(MISSING, "Label", "What was going on at each sample.", metavar="COL")
    subject: str | None = option(None, "Subject", "Who was recorded.", metavar="COL")
    time: str | None = option(None, "Time", "Numbers, or like 2024-05-31 14:03:07.25.", metavar="COL")
    session: str | None = option(
        None, "Session", "Only if a subject's recordings overlap in time.", metavar="COL"
    )
    accel: Sequence[str] = _signals("Accelerometer", "Its axes.")
    gyro: Sequence[str] = _signals("Gyroscope", "Its axes.")
    other: Sequence[str] = _signals("Other signals", "Resampled, but neither converted nor filtered.")
    time_unit: str | None = _unit("Unit of time", TIME_UNITS)
    recorded_rate: float | None = option(
        None, "Recorded rate (Hz)", "Only without usable times: rows count as evenly spaced.", **RATES
    )
    accel_unit: str | None = _unit("Accelerometer unit", ACCEL_UNITS)
    gyro_unit: str | None = _unit("Gyroscope unit", GYRO_UNITS)
    keep_gravity: bool = option(False, "Keep gravity", "Otherwise a 0.3 Hz high-pass filter removes it.")
    rate: float = option(20, "Resample to (Hz)", **RATES)
    seconds: float = option(3, "Window (seconds)", metavar="SECONDS")
    rename: Mapping[str, str] = field(default_factory=dict)  # a label renamed to "" is left out
    balance: bool = option(
        False, "Balance the classes", "Keeps as many windows of each class as the rarest has."
    )
    seed: int = seed_option("Decides the split and the balancing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.seconds <= 3600 or self.samples < FEWEST_SAMPLES:
            raise InputError(f"A window must hold at least {FEWEST_SAMPLES} samples and at most an hour.")

    @property
    def samples(self) -> int:
        return round(self.rate * self.seconds)


def named_like(pattern: re.Pattern[str], columns: Iterable[str]) -> list[str]:
    return [column for column in columns if pattern.search(column)]


def read_renames(lines: Iterable[str]) -> dict[str, str]:
    """`WALKING_UP=stair up` renames a label, and `LYING=` leaves one out."""
    renames = {}
    for line in filter(str.strip, lines):
        old, equals, new = line.rpartition("=")
        if not equals or not old.strip():
            raise InputError(f"Write a renaming as OLD=NEW, or OLD= to leave a label out, not {line[:40]!r}.")
        renames[old.strip()] = new.strip()
    return renames
