"""Declared options as command-line arguments, and those arguments as keywords for the library."""

import argparse
import shlex
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from labelaudit.cli.output import check_destination
from labelaudit.declarations import declared
from pipelines.audit.settings import CLASSIFIERS, AuditSettings
from pipelines.errors import InputError, Question
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.options import Options
from pipelines.roles.record import RoleOptions
from pipelines.tables.options import DECIMALS, ReadOptions

INPUTS = ("table", "corrected", "flags", "new")  # the arguments that name a file to read
MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
FLAGS = {"reducer": "--encoder", "size": "--encoder-size"}  # where a field's name would say too little


def add_options(
    parser: argparse.ArgumentParser, title: str, options: type[Options], without: Collection[str] = ()
) -> argparse._ArgumentGroup:
    """An argument that is not given stays None, which stands for the declared default."""
    group = parser.add_argument_group(title)
    for one in declared(options):
        if one.name in without:
            continue
        help = (one.rules["description"] or f"{one.rules['title']}.").replace("%", "%%")
        if one.type is bool:
            group.add_argument(_flag(one.name), action="store_true", help=help)
            continue
        choices = one.rules.get("choices")
        group.add_argument(
            _flag(one.name),
            dest=one.name,
            type=one.type,
            choices=choices,
            required=one.required or one.name == "label",
            metavar=one.rules.get("metavar", None if choices else "NAME"),
            help=help if one.default in (None, ()) else f"{help} Default: {one.default}.",
            **(MANY if one.many else {}),
        )
        if one.can_decline:
            help = f"No column is the {one.rules['title'].lower()}."
            group.add_argument(
                f"--no-{one.name}", dest=one.name, action="store_const", const=False, help=help
            )
    return group


def given(args: argparse.Namespace, *options: type[Options]) -> dict[str, Any]:
    return {
        n: value for each in options for n in each.names() if (value := getattr(args, n, None)) is not None
    }


def worded(error: InputError) -> str:
    """The error with a pointer to the argument that mends it."""
    if isinstance(error, Question):
        words = {mark: word for word, mark in DECIMALS.items()} if error.option == "decimal" else {}
        ways = {
            f"{_flag(error.option)} {shlex.quote(words.get(v, v))}": text for v, text in error.choices.items()
        }
        ways = {"--no-header" if way == "--header 0" else way: text for way, text in ways.items()}
        return f"{error.text} Pass {', or '.join(f'{way} ({text})' for way, text in ways.items())}."
    return f"{error.text} See {_flag(error.option)}." if error.option else error.text


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", metavar="TABLE", help="CSV or TSV (also gzipped), xlsx, xls, SPSS or Parquet"
    )
    add_options(parser, "columns (proposed as on the page unless given)", RoleOptions)
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "reading the file (worked out from the file unless given)", ReadOptions).add_argument(
        "--no-header", dest="header", action="store_const", const=0, help="Name the columns column_1, ..."
    )


def table_keywords(args: argparse.Namespace) -> dict[str, Any]:
    check_destination(Path(args.out), [Path(path) for name in INPUTS if (path := getattr(args, name, None))])
    return given(args, RoleOptions, ReadOptions) | {"notify": lambda remark: print(remark, file=sys.stderr)}


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "method", AuditSettings).add_argument(
        "--classifier", choices=CLASSIFIERS, help="Gaussian process (default) or logistic regression."
    )


def add_sensor_arguments(parser: argparse.ArgumentParser) -> None:
    add = add_options(parser, "sensor windows", SensorWindows, without=["rate"]).add_argument
    help = "Whether rows are windows (accel-x-0, accel-x-1, ...), to be encoded. By default the columns tell."
    add("--sensor", action=argparse.BooleanOptionalAction, help=help)
    help = "Fit the encoder on this table's windows, not on the training rows. Repeatable."
    add("--fit-encoder-on", dest="fit_on", action="append", metavar="TABLE", help=help)


def sensor_keywords(args: argparse.Namespace) -> dict[str, Any]:
    if (chosen := given(args, SensorWindows)) and args.sensor is False:
        raise InputError("The encoder's options do not apply together with --no-sensor.")
    return {"sensor": SensorWindows(**chosen) if chosen else args.sensor}


def _flag(name: str) -> str:
    return FLAGS.get(name, f"--{name.replace('_', '-')}")
