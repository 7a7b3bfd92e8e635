"""Find what would have to change for the model to predict another class.

Each row that is predicted otherwise gets ten counterfactuals from the model of the fold that held it out.

  labelaudit counterfactuals posture.csv --label hyperlordosis --desired no --fixed age sex --out changes.csv

The result has one line a counterfactual:

  row             1 is the first data row; the id follows if you name one
  counterfactual  from 1, the smallest change first
  ...             every feature, changed or not
  probability     of the desired class

Counterfactuals describe the model, not the effect of a treatment.
They give labels away, so keep them from the experts."""

import argparse
import sys

from labelaudit.cli import report_progress
from labelaudit.cli.arguments import (
    MANY,
    add_model_arguments,
    add_table_arguments,
    given,
    table_keywords,
)
from labelaudit.cli.output import write_csv
from pipelines.audit.settings import AuditSettings
from pipelines.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    parser.add_argument(
        "--desired", metavar="CLASS", help="the class to reach (default: the healthy or negative one)"
    )
    parser.add_argument("--out", metavar="FILE", required=True, help="the CSV file to write")
    parser.add_argument("--limit", metavar="N", type=int, help="only the first N rows predicted otherwise")
    parser.add_argument("--new", metavar="FILE", help="explain this file's rows, training on all of TABLE")

    goal = parser.add_argument_group("what may change")
    goal.add_argument("--fixed", metavar="COL", help="features that stay (default: age and sex)", **MANY)
    goal.add_argument(
        "--no-fixed", dest="fixed", action="store_const", const=[], help="let every feature change"
    )
    goal.add_argument("--up", metavar="COL", default=[], help="features that may only rise", **MANY)
    goal.add_argument("--down", metavar="COL", default=[], help="features that may only fall", **MANY)
    goal.add_argument(
        "--range",
        metavar="COL=LOW:HIGH",
        type=_range,
        default=[],
        help="what a feature may be changed to; either end may be left out (default: the table's range)",
        **MANY,
    )
    goal.add_argument("--probability", metavar="P", type=float, help="the least probability, such as 0.8")
    goal.add_argument(
        "--proximity", metavar="W", type=float, default=1, help="weight of staying close (0 to 10)"
    )
    goal.add_argument("--diversity", metavar="W", type=float, default=1, help="weight of variety (0 to 10)")
    goal.add_argument(
        "--count", metavar="N", type=int, default=10, help="counterfactuals a row (default: 10)"
    )
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from labelaudit.library.counterfactuals import counterfactuals

    if both := set(args.up) & set(args.down):
        raise InputError(f"{min(both)!r} is named after both --up and --down. Choose one.")
    plain = ("desired", "fixed", "probability", "proximity", "diversity", "count", "limit", "new")
    lines = counterfactuals(
        args.table,
        ranges=dict(args.range),
        directions=dict.fromkeys(args.up, "up") | dict.fromkeys(args.down, "down"),
        progress=report_progress,
        **{name: getattr(args, name) for name in plain},
        **table_keywords(args),
        **given(args, AuditSettings),
    )
    write_csv(lines, args.out)
    print(f"Wrote {len(lines):,} counterfactuals for {lines['row'].nunique():,} rows.", file=sys.stderr)


def _range(text: str) -> tuple[str, tuple[float | None, float | None]]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = (float(end) if end else None for end in ends.split(":"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write it like weight=60:90 or weight=:90, not {text!r}") from None
    return name, (low, high)
