"""Turn raw sensor recordings, one sample a row, into a table of labelled windows.

  labelaudit windows recordings.csv --label activity --out windows.csv
  labelaudit flag windows.csv --label activity --out flags.csv

Units become m/s² and rad/s, a 0.3 Hz high-pass filter removes gravity, and the signals are resampled and
cut into windows that hold one label. The result has the columns window, subject, start (seconds), split
(70/10/20 by subject), the label, and accel-x-0 ... gyro-z-59. Check what it says it has worked out."""

import argparse

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import write_csv
from pipelines.inputs.sensors.recordings.settings import RecordingSettings, read_renames


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = arguments.add_options(
        parser, "columns and units (worked out unless given), windows", RecordingSettings
    )
    add("--rename", metavar="OLD=NEW", help="Rename or merge labels; OLD= leaves one out.", **arguments.MANY)
    arguments.add_table_arguments(parser, roles=False)


def run(args: argparse.Namespace) -> None:
    args.rename = read_renames(args.rename or ())
    given = arguments.keywords(args)
    del given["progress"]  # its remarks are worth reading, and would scroll away
    write_csv(labelaudit.windows(given.pop("table"), **given), args.out)
