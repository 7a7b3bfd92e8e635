"""Score the model against given and corrected labels, and estimate what a review of every row would show.

  labelaudit evaluate patients.csv --label diagnosis --out scores.csv

Corrected scores flatter the model when only its flags were rechecked. For a figure to publish, have
the controls rechecked among the flags, and pass both files:

  labelaudit flag patients.csv --label diagnosis --out flags.csv
  labelaudit evaluate patients.csv --label diagnosis --flags flags.csv --corrected fixed.csv --out scores.csv

The result has these columns:

  label_column              the column that this line is about
  training                  plain, confident (without the rows that cleanlab disputes), or own (your model)
  test_labels               given, corrected, random (had the experts guessed), or estimated (a full review)
  fold                      1 to 5; all on an estimated line, and with --split or --probabilities
  prauc, f1, mcc, accuracy  of the positive class, or means over three or more classes
  mcc_low, mcc_high, ...    on an estimated line, each metric's 95% interval
  wrong_left (_low, _high)  on an estimated line, the wrong labels among the rows not rechecked
  positive                  of two classes, the positive one
  sensitivity, specificity, of the positive class, or means of each class against the rest; with _low and
  roc_auc                   _high; empty where a fold lacks the rows to define them"""

import argparse

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import tell, write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser, audits=True)
    parser.add_argument("--corrected", metavar="FILE", help="the table with corrected labels")
    parser.add_argument("--flags", metavar="FILE", help="the result of `flag`, whose rows were rechecked")
    parser.add_argument(
        "--extra-classes", nargs="+", metavar="CLASS", help="classes that only the corrected labels have"
    )
    arguments.add_model_arguments(parser)
    arguments.add_content_arguments(parser)
    arguments.add_sensor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    scores = labelaudit.evaluate(**arguments.keywords(args))
    write_csv(scores, args.out)
    for name, positive in scores[["label_column", "positive"]].dropna().drop_duplicates().to_numpy():
        tell(f"{name}: the scores take {positive!r} as the positive class. See --positive.")
