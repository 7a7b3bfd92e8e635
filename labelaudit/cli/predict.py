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

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import tell, write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser)
    parser.add_argument("--new", metavar="FILE", required=True, help="the rows to score; they need no labels")
    arguments.add_model_arguments(parser)
    arguments.add_sensor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    lines = labelaudit.predict(**arguments.keywords(args))
    write_csv(lines, args.out)
    tell(f"Scored {lines['row'].nunique():,} rows.")
