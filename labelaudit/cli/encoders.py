"""Compare encoders on a table of sensor windows, by the accuracy of the classifier that does worst.

  labelaudit encoders windows.csv --label activity --out encoders.csv

The result has a line for each encoder, best first: reducer, size, spectrum, the accuracy of forest, svm
and knn on held-out subjects, and the worst of the three. Pass your choice to the other commands as
--encoder NAME --encoder-size N --spectrum NAME."""

import argparse

from labelaudit.cli import report_progress
from labelaudit.cli.arguments import (
    MANY,
    add_table_arguments,
    table_keywords,
)
from labelaudit.cli.output import write_csv
from pipelines.inputs.sensors.kind import INSTALLED_REDUCERS, PAPER_SIZES, REDUCERS, SPECTRA


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    add = parser.add_argument
    add("--out", metavar="FILE", required=True, help="the CSV file to write")
    add("--encoder", choices=REDUCERS, help="default: all that are installed", **MANY)
    add("--encoder-size", metavar="N", type=int, help="default: 12 18 24", **MANY)
    add("--spectrum", choices=SPECTRA, help="paper: plain FFT magnitudes (default: log)", **MANY)
    add("--fit-encoder-on", metavar="TABLE", help="fit on these tables, not on the training rows", **MANY)
    add("--split", metavar="COL", help="a column that says train, validation or test")
    add("--seed", type=int, default=0, help="the same seed gives the same result (default: 0)")


def run(args: argparse.Namespace) -> None:
    from labelaudit.library.compare_encoders import compare_encoders

    scores = compare_encoders(
        args.table,
        reducers=args.encoder or INSTALLED_REDUCERS,
        sizes=args.encoder_size or PAPER_SIZES,
        spectra=args.spectrum or ["log"],
        fit_on=args.fit_encoder_on or (),
        split=args.split,
        seed=args.seed,
        progress=report_progress,
        **table_keywords(args),
    )
    write_csv(scores, args.out)
    print(scores.round(3).to_string(index=False))
