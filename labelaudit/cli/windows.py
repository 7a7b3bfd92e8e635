"""Turn raw sensor recordings, one sample a row, into a table of labelled windows.

  labelaudit windows recordings.csv --label activity --out windows.csv
  labelaudit flag windows.csv --label activity --out flags.csv

Units become m/s² and rad/s, a 0.3 Hz high-pass filter removes gravity, and the signals are resampled and
cut into windows that hold one label. The result has the columns window, subject, start (seconds), split
(70/10/20 by subject), the label, and accel-x-0 ... gyro-z-59. Check what it says it has worked out."""

import argparse
from typing import Any

from labelaudit.cli.arguments import (
    MANY,
    add_options,
    add_reading_arguments,
    given,
    table_keywords,
)
from labelaudit.cli.output import write_csv
from pipelines.inputs.sensors.recordings.settings import (
    RecordingSettings,
    read_renames,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="RECORDINGS", help="a table in any format that `flag` reads")
    parser.add_argument("--out", metavar="FILE", required=True, help="the CSV file to write")
    group = add_options(parser, "columns and units (worked out unless given), and windows", RecordingSettings)
    group.add_argument(
        "--rename", metavar="OLD=NEW", help="Rename or merge labels; OLD= leaves one out.", **MANY
    )
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from labelaudit.library.windows import windows

    settings: dict[str, Any] = given(args, RecordingSettings) | {"rename": read_renames(args.rename or ())}
    write_csv(windows(args.table, **table_keywords(args) | settings), args.out)
