"""Compare encoders on a table of sensor windows, by the accuracy of the classifier that does worst.

  labelaudit encoders windows.csv --label activity --out encoders.csv

The result has a line for each encoder, best first: reducer, size, spectrum, the accuracy of forest, svm
and knn on held-out subjects, and the worst of the three. Pass your choice to the other commands as
--encoder NAME --encoder-size N --spectrum NAME."""

import argparse
from functools import partial

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import write_csv
from pipelines.inputs.sensors.kind import REDUCERS, SPECTRA


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser)
    add, many = parser.add_argument, partial(parser.add_argument, **arguments.MANY)
    many("--encoder", dest="reducers", choices=REDUCERS, help="default: all that are installed")
    many("--encoder-size", dest="sizes", metavar="N", type=int, help="default: 12 18 24")
    many("--spectrum", dest="spectra", choices=SPECTRA, help="paper: plain FFT magnitudes (default: log)")
    many("--fit-encoder-on", dest="fit_on", metavar="TABLE", help="fit on these, not on the training rows")
    add("--seed", type=int, help="the same seed gives the same result (default: 0)")


def run(args: argparse.Namespace) -> None:
    scores = labelaudit.compare_encoders(**arguments.keywords(args))
    write_csv(scores, args.out)
    print(scores.round(3).to_string(index=False))
