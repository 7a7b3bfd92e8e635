"""Declared options as command-line arguments, and those arguments as keywords for the library."""

import argparse
import shlex
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from labelaudit.cli.output import check_destination, tell
from labelaudit.declarations import declared
from pipelines.audit.settings import CLASSIFIERS, AuditSettings
from pipelines.errors import ColumnQuestion, Decision, InputError, Question
from pipelines.inputs.pretrained.record import ContentOptions
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.options import Options
from pipelines.roles.record import NAMING_ROLES, RoleOptions
from pipelines.tables.formats.catalogue import READABLE
from pipelines.tables.options import DECIMALS, ReadOptions

INPUTS = (
    "table",
    "corrected",
    "flags",
    "new",
    "images",
    "dictionary",
)  # the arguments that name a file to read
MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
FLAGS = {"reducer": "--encoder", "size": "--encoder-size"}  # where a field's name would say too little


def add_options(
    parser: argparse.ArgumentParser, title: str, options: type[Options], without: Collection[str] = ()
) -> Callable[..., object]:
    """An argument that is not given stays None, which stands for the default. Returns a way to add more."""
    group = parser.add_argument_group(title)
    for one in declared(options):
        if one.name in without:
            continue
        help = (one.rules["description"] or f"{one.rules['title']}.").replace("%", "%%")
        if one.type is bool:
            group.add_argument(_flag(one.name), action="store_true", help=help)
            continue
        choices = one.rules.get("choices")
        either = group.add_mutually_exclusive_group() if one.many and one.can_decline else group
        either.add_argument(
            _flag(one.name),
            dest=one.name,
            type=one.type,
            choices=choices,
            required=one.required or one.name == "label",
            metavar=one.rules.get("metavar", None if choices else "NAME" if one.type is str else "N"),
            help=help if one.default in (None, ()) else f"{help} Default: {one.default}.",
            **(MANY if one.many else {}),
        )
        if one.can_decline:
            help = f"No column is {'an' if one.name == 'ordered' else 'the'} {one.rules['title'].lower()}."
            either.add_argument(
                f"--no-{one.name}", dest=one.name, action="store_const", const=False, help=help
            )
    return group.add_argument


def worded(error: InputError) -> str:
    """The error with a pointer to the argument that mends it."""
    if isinstance(error, ColumnQuestion):
        answers = (f"{_argument(option, value)} ({meaning})" for option, value, meaning in error.ways)
        return f"{error.text} Pass {', or '.join(answers)}."
    if isinstance(error, Question):
        words = {mark: word for word, mark in DECIMALS.items()} if error.option == "decimal" else {}
        ways = {
            f"{_flag(error.option)} {shlex.quote(words.get(v, v))}": text for v, text in error.choices.items()
        }
        ways = {"--no-header" if way == "--header 0" else way: text for way, text in ways.items()}
        return f"{error.text} Pass {', or '.join(f'{way} ({text})' for way, text in ways.items())}."
    return f"{error.text} See {_flag(error.option)}." if error.option else error.text


def add_table_arguments(
    parser: argparse.ArgumentParser, *, roles: bool = True, audits: bool = False, folder: bool = False
) -> None:
    parser.add_argument("table", metavar="TABLE", help=f"{READABLE}; also gzipped")
    out = (
        ("DIR", "the folder to write; made if it is missing") if folder else ("FILE", "the CSV file to write")
    )
    parser.add_argument("--out", required=True, metavar=out[0], help=out[1])
    if roles:
        add_options(
            parser,
            "columns (proposed as on the page unless given)",
            RoleOptions,
            [] if audits else ["probabilities"],
        )
    add = add_options(parser, "reading the file (worked out from the file unless given)", ReadOptions)
    add(
        "--dictionary", metavar="FILE", help="REDCap's data dictionary: names, units, value labels and types."
    )
    add("--no-header", dest="header", action="store_const", const=0, help="Name the columns column_1, ...")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = add_options(parser, "method", AuditSettings)
    add("--classifier", choices=CLASSIFIERS, help="Gaussian process (default) or logistic regression.")


def add_content_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "images and pretrained models", ContentOptions)


def add_sensor_arguments(parser: argparse.ArgumentParser) -> None:
    add = add_options(parser, "sensor windows", SensorWindows, without=["rate"])
    help = "Whether rows are windows (accel-x-0, accel-x-1, ...), to be encoded. By default the columns tell."
    add("--sensor", action=argparse.BooleanOptionalAction, help=help)
    help = "Fit the encoder on this table's windows, not on the training rows. Repeatable."
    add("--fit-encoder-on", dest="fit_on", action="append", metavar="TABLE", help=help)


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments that were given, for the library function: each `dest` is one of its keywords."""
    given = {name: value for name, value in vars(args).items() if value is not None and name != "run"}
    check_destination(Path(given.pop("out")), [Path(given[name]) for name in INPUTS if name in given])
    if "sensor" in args and (encoder := {n: given.pop(n) for n in SensorWindows.names() if n in given}):
        if args.sensor is False:
            raise InputError("The encoder's options do not apply together with --no-sensor.")
        given["sensor"] = SensorWindows(**encoder)
    return given | {"notify": _notify, "progress": lambda done, step: tell(f"{done:4.0%} {step}")}


def _notify(remark: str) -> None:
    if isinstance(remark, Decision):
        way = f"--no-{remark.option}" if remark.option in NAMING_ROLES else _flag(remark.option)
        remark = f"{remark.text} To overrule that, see {way}."
    tell(remark)


def _argument(option: str, value: str | list[str] | bool) -> str:
    if isinstance(value, bool):
        return f"--no-{option}"
    return f"{_flag(option)} {shlex.join([value] if isinstance(value, str) else value)}"


def _flag(name: str) -> str:
    return FLAGS.get(name, f"--{name.replace('_', '-')}")
