"""Rank a table's labels by the chance that they are wrong, and flag those worth an expert's time.

Each row is judged by models that were trained without it (5-fold cross-validation), or by yours.

  labelaudit flag patients.csv --label diagnosis --id patient --out flags.csv
  labelaudit flag visits.xlsx --label knee hip --group patient --budget 50 --out flags.csv
  labelaudit flag tickets.csv --label topic --text message --out flags.csv
  labelaudit flag scored.csv --label animal --probabilities p_cat p_dog --split set --out flags.csv

The result has one line for each row and label column, in table order:

  row                    1 is the first data row; the id follows if you name one
  label_column           the column that this line is about
  given_label            what the table says
  suggested_label        for a flag, the likeliest other class; do not show it to whoever rechecks the row
  suspicion              0 to 1: the chance that the given label is wrong
  flagged                1: have it rechecked
  fold                   1 to 5; empty with --split or --probabilities
  control                1: unflagged, but have it rechecked among the flags
  inclusion_probability  the row's chance of being rechecked
  answered_earlier       with a traced table: 1 if its decision still holds, so that it is left out
  conflicting_row        with text or images: a near-duplicate of this row that has another label

Have every label rechecked in each row that has a flag or is a control. A flag is a reason to look, not a
correction. `labelaudit evaluate` scores the rechecked table."""

import argparse

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import tell, write_csv
from pipelines.audit.settings import Effort


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser, audits=True)
    arguments.add_options(parser, "rows to recheck", Effort)
    arguments.add_model_arguments(parser)
    arguments.add_content_arguments(parser)
    arguments.add_sensor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    lines = labelaudit.flag(**arguments.keywords(args))
    write_csv(lines, args.out)
    for name, flagged in lines.dropna(subset="suspicion").groupby("label_column", sort=False)["flagged"]:
        tell(f"{name}: flagged {flagged.sum():,} of {len(flagged):,} rows.")
    if controls := lines.loc[lines["control"] == 1, "row"].nunique():
        tell(f"Drew {controls:,} controls. Have them rechecked among the flags.")
