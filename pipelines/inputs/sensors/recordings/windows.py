"""From raw recordings to a table of labelled windows, split by subject."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from pipelines.errors import InputError
from pipelines.inputs.sensors.layout import subject_column
from pipelines.inputs.sensors.recordings.channels import Channels, read_channels
from pipelines.inputs.sensors.recordings.filters import standardise
from pipelines.inputs.sensors.recordings.settings import TIME_NAME, RecordingSettings, named_like
from pipelines.inputs.sensors.recordings.timing import read_timing
from pipelines.progress import Progress, silent
from pipelines.tables.limits import check_shape
from pipelines.tables.spellings import find_name, some
from pipelines.tables.table import Table
from pipelines.tables.values import read_classes

OWN_COLUMNS = ("window", "subject", "start", "split")
LEFT_OUT = -1


@dataclass(frozen=True, eq=False)
class Windows:
    table: pd.DataFrame
    notes: list[str]  # what was worked out or left out on the way


def make_windows(table: Table, settings: RecordingSettings, progress: Progress = silent) -> Windows:
    label, subject, time, session = _find_columns(table, settings)
    notes: list[str] = []
    keys = pd.DataFrame({name: table.text(name).str.strip() for name in (subject, session) if name})
    if (blank := keys[subject] == "").any():
        raise InputError(f"The subject column {subject!r} is empty on {table.place(blank.argmax())}.")
    timing = read_timing(table, time, keys.groupby(list(keys)).ngroup().to_numpy(), settings, notes)
    if settings.rate * timing.step > 1.05:
        raise InputError(
            f"The rows were recorded at about {1 / timing.step:.3g} Hz, too slowly for windows at "
            f"{settings.rate:g} Hz. Choose a lower rate, or check the unit of time."
        )
    taken = {name for name in (label, subject, time, session) if name}
    channels = read_channels(table, settings, taken, np.concatenate(timing.stretches), notes)
    check_shape(0, len(channels.names) * settings.samples + len(OWN_COLUMNS) + 1)
    classes, codes = _renamed_labels(table, label, settings)

    described, samples = [], []
    for done, rows in enumerate(timing.stretches):
        progress(done / len(timing.stretches), "filtering and resampling")
        for start, code, window in _cut(timing.seconds[rows], channels, rows, codes[rows], settings):
            described.append((keys[subject].iloc[rows[0]], round(start, 3), classes[code]))
            samples.append(window.T.ravel())
    if not samples:
        raise InputError(
            f"No recording keeps one label for {settings.seconds:g} s without a gap. Choose shorter windows, "
            "or check the time, its unit and the session column."
        )
    windows = pd.DataFrame(described, columns=["subject", "start", label])
    if lost := sorted(set(classes) - set(windows[label])):
        notes.append(f"These labels never last a whole window: {some(lost)}.")
    random = np.random.default_rng(settings.seed)
    windows.insert(2, "split", _split_by_subject(windows["subject"], random))
    names = [f"{channel}-{sample}" for channel in channels.names for sample in range(settings.samples)]
    windows = windows.join(pd.DataFrame(np.array(samples, np.float32), columns=names))
    if settings.balance:
        before, windows = len(windows), _balanced(windows, label, random)
        notes.append(f"Balancing the classes left out {before - len(windows):,} windows.")
    notes.append(
        f"Made {len(windows):,} windows from {windows['subject'].nunique():,} subjects, "
        f"which hold {len(windows) * settings.seconds / (len(table) * timing.step):.0%} of the rows' time."
    )
    windows.index = pd.RangeIndex(1, len(windows) + 1, name="window")
    return Windows(windows.reset_index(), notes)


def _find_columns(table: Table, settings: RecordingSettings) -> tuple[str, str, str | None, str | None]:
    label = table.find(settings.label)
    subject = table.find(settings.subject) if settings.subject else subject_column(table.names)
    time = (
        table.find(settings.time) if settings.time else next(iter(named_like(TIME_NAME, table.names)), None)
    )
    session = table.find(settings.session) if settings.session else None
    if subject is None:
        raise InputError("No subject column found. Name the column that says who was recorded.")
    if len({label, subject, time}) < 3:
        raise InputError("The time, the subject and the label must be three different columns.")
    if label in OWN_COLUMNS:
        raise InputError(f"The table of windows has its own column {label!r}. Rename the label column.")
    return label, subject, time, session


def _renamed_labels(table: Table, label: str, settings: RecordingSettings) -> tuple[list[str], np.ndarray]:
    given = read_classes(table, label)
    renames = {find_name(old, given.names, "label"): new for old, new in settings.rename.items()}
    renamed = [renames.get(name, name) for name in given.names]
    if not (classes := sorted(set(renamed) - {""})):
        raise InputError(f"The column {label!r} has no labels, or all of them were left out.")
    # The extra last entry serves the rows without a label, whose code is -1.
    return classes, np.array([classes.index(name) if name else LEFT_OUT for name in [*renamed, ""]])[
        given.codes
    ]


def _cut(
    seconds: np.ndarray, channels: Channels, rows: np.ndarray, codes: np.ndarray, settings: RecordingSettings
) -> Iterator[tuple[float, int, np.ndarray]]:
    """The start, label and samples of each window. None overlaps another, a change of label or a gap."""
    if seconds[-1] - seconds[0] < settings.seconds / 2:
        return
    with_gravity = 0 if settings.keep_gravity else channels.accelerations
    signals = standardise(seconds, channels.values[rows], settings.rate, with_gravity)
    times = np.arange(len(signals)) / settings.rate
    elapsed = seconds - seconds[0]
    labels = codes[np.searchsorted((elapsed[1:] + elapsed[:-1]) / 2, times)]  # of the nearest row
    labels = np.where(np.isnan(signals).any(axis=1), LEFT_OUT, labels)
    for run in np.split(np.arange(len(labels)), np.flatnonzero(np.diff(labels)) + 1):
        for start in run[:: settings.samples][: len(run) // settings.samples]:
            if labels[start] != LEFT_OUT:
                yield seconds[0] + times[start], labels[start], signals[start : start + settings.samples]


def _split_by_subject(subjects: pd.Series, random: np.random.Generator) -> pd.Series:
    """70% of the subjects for training, 10% for validation and 20% for testing."""
    shuffled = random.permutation(sorted(subjects.unique()))
    testing = max(round(0.2 * len(shuffled)), len(shuffled) > 1)
    parts = ["test"] * testing + ["validation"] * round(0.1 * len(shuffled))
    return subjects.map(dict(zip_longest(shuffled, parts, fillvalue="train")))


def _balanced(windows: pd.DataFrame, label: str, random: np.random.Generator) -> pd.DataFrame:
    """Within each split, every class keeps as many windows as the rarest one has."""
    shuffled = windows[["split", label]].sample(frac=1, random_state=random)
    fewest = shuffled["split"].map(shuffled.value_counts().groupby("split").min())
    return windows[(shuffled.groupby(["split", label]).cumcount() < fewest).sort_index()]
