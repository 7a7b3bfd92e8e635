"""Score new rows with a model trained on all of TABLE, which should hold the corrected labels.

  labelaudit predict corrected.csv --label hyperlordosis --id subject --new visits.csv --out scores.csv

The result has one line for each new row and label column:

  row                1 is the first data row of the new file; the id follows if you name one
  label_column       the column that this line is about
  predicted_label    the likeliest class
  probability        of that class
  probability_CLASS  of each class
  missing            how many features the row lacks
  outside_range      features with a value beyond any in TABLE, where the model is guessing

`labelaudit counterfactuals --new FILE` says what would have to change for these rows."""

import argparse
import sys

from labelaudit.cli import report_progress
from labelaudit.cli.arguments import (
    add_model_arguments,
    add_table_arguments,
    given,
    table_keywords,
)
from labelaudit.cli.output import write_csv
from pipelines.audit.settings import AuditSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    parser.add_argument("--new", metavar="FILE", required=True, help="the rows to score; they need no labels")
    parser.add_argument("--out", metavar="FILE", required=True, help="the CSV file to write")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from labelaudit.library.predict import predict

    lines = predict(
        args.table, args.new, progress=report_progress, **table_keywords(args), **given(args, AuditSettings)
    )
    write_csv(lines, args.out)
    print(f"Scored {lines['row'].nunique():,} rows.", file=sys.stderr)
