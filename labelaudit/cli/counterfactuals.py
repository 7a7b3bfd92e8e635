"""Find what would have to change for the model to predict another class.

Each row that is predicted otherwise gets ten counterfactuals from the model of the fold that held it out.

  labelaudit counterfactuals posture.csv --label hyperlordosis --desired no --fixed age sex --out changes.csv

The result has one line a counterfactual:

  row                1 is the first data row; the id follows if you name one
  counterfactual     from 1, the smallest change first
  ...                every feature, changed or not
  probability        of the desired class
  desired_class      its name
  probability_CLASS  of each class

Counterfactuals describe the model, not the effect of a treatment.
They give labels away, so keep them from the experts."""

import argparse
from functools import partial

import labelaudit
from labelaudit.cli import arguments
from labelaudit.cli.output import tell, write_csv
from pipelines.errors import InputError
from pipelines.explain.counterfactuals.goal import Goal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_table_arguments(parser)
    parser.add_argument("--limit", metavar="N", type=int, help="only the first N rows predicted otherwise")
    parser.add_argument("--new", metavar="FILE", help="explain this file's rows, training on all of TABLE")
    add = arguments.add_options(parser, "what may change", Goal)
    many = partial(add, metavar="COL", default=[], **arguments.MANY)
    add("--desired", metavar="CLASS", help="The class to reach. Default: the healthy or negative one.")
    add("--probability", metavar="P", type=float, help="Its least probability, such as 0.8.")
    many("--fixed", default=None, help="Features that stay. Default: age and sex.")
    add("--no-fixed", dest="fixed", action="store_const", const=[], help="Let every feature change.")
    many("--up", help="Features that may only rise.")
    many("--down", help="Features that may only fall.")
    help = "What a feature may be changed to; either end may be left out. Default: real subjects' range."
    many("--range", metavar="COL=LOW:HIGH", type=_range, help=help)
    arguments.add_model_arguments(parser)
    help = "Whether rows are sensor windows, which are refused. By default the columns tell."
    parser.add_argument("--sensor", action=argparse.BooleanOptionalAction, help=help)


def run(args: argparse.Namespace) -> None:
    given = arguments.keywords(args)
    up, down, ranges = map(given.pop, ("up", "down", "range"))
    if both := set(up) & set(down):
        raise InputError(f"{min(both)!r} is named after both --up and --down. Choose one.")
    directions = dict.fromkeys(up, "up") | dict.fromkeys(down, "down")
    lines = labelaudit.counterfactuals(ranges=dict(ranges), directions=directions, **given)
    write_csv(lines, args.out)
    tell(f"Wrote {len(lines):,} counterfactuals for {lines['row'].nunique():,} rows.")


def _range(text: str) -> tuple[str, tuple[float | None, float | None]]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = (float(end) if end else None for end in ends.split(":"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write it like weight=60:90 or weight=:90, not {text!r}") from None
    return name, (low, high)
