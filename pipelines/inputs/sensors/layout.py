"""Recognise a table of windows by its column names, such as `accel-x-0` ... `gyro-z-59`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pipelines.errors import InputError

SAMPLE_NAME = re.compile(r"(?P<channel>.*[^\d\s._-])[\s._-]?(?P<sample>\d{1,6})|(.*\d)[\s._-](\d{1,6})")
SUBJECT_NAME = re.compile(
    r"(subject|subj|patient|pat|participant|proband|person|user|athlete)[\s._-]?(id|nr|no|code)?",
    re.IGNORECASE,
)
FEWEST_SAMPLES = 8


@dataclass(frozen=True)
class WindowLayout:
    channels: dict[str, list[str]]  # each channel's columns, in time order

    @property
    def columns(self) -> list[str]:
        return [column for columns in self.channels.values() for column in columns]

    @property
    def samples(self) -> int:
        return len(next(iter(self.channels.values())))


def window_layout(columns: Iterable[str]) -> WindowLayout:
    """Every run of numbered columns that is long enough to be a signal. Other columns are left aside."""
    numbered: dict[str, dict[int, str]] = defaultdict(dict)
    for column in columns:
        if match := SAMPLE_NAME.fullmatch(column):
            channel, sample = (part for part in match.groups() if part is not None)
            numbered[channel][int(sample)] = column
    runs = {channel: run for channel, run in numbered.items() if len(run) >= FEWEST_SAMPLES}
    if not runs:
        raise InputError(
            f"No sensor windows found: each channel needs at least {FEWEST_SAMPLES} numbered columns, such "
            "as accel-x-0, accel-x-1 and so on. Turn raw recordings into windows first (labelaudit windows)."
        )
    longest = max(runs.values(), key=len)
    samples = range(min(longest), max(longest) + 1)
    for channel, run in runs.items():
        if odd := sorted(run.keys() ^ set(samples)):
            raise InputError(
                f"Every channel needs samples {samples[0]} to {samples[-1]}, but {channel!r} "
                f"{'has' if odd[0] in run else 'lacks'} sample {odd[0]}."
            )
    return WindowLayout({channel: [run[sample] for sample in samples] for channel, run in runs.items()})


def find_windows(columns: Iterable[str]) -> WindowLayout | None:
    try:
        return window_layout(columns)
    except InputError:
        return None


def subject_column(columns: Iterable[str]) -> str | None:
    """The column that, going by its name, says whose recording a row is."""
    return next((column for column in columns if SUBJECT_NAME.fullmatch(column)), None)


def looks_like_windows(columns: Iterable[str]) -> bool:
    """Stricter than `find_windows`, for suggestions: one run of numbered columns may be a questionnaire."""
    layout = find_windows(columns)
    return layout is not None and len(layout.channels) > 1 and layout.samples >= 2 * FEWEST_SAMPLES
