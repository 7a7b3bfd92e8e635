"""The `labelaudit` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from labelaudit import __version__
from labelaudit.cli.arguments import worded
from labelaudit.cli.output import tell
from pipelines.errors import InputError

COMMANDS = {
    "demo": "try the web application on example data",
    "serve": "start the web application and its workers",
    "flag": "rank a table's labels by the chance that they are wrong",
    "evaluate": "score the model against given and corrected labels",
    "counterfactuals": "find what would have to change for another prediction",
    "predict": "score new rows with a model trained on a table",
    "explain": "compare LIME with SHAP on a table",
    "windows": "turn raw sensor recordings into a table of windows",
    "encoders": "compare encoders on a table of sensor windows",
    "worker": "start workers for a shared server",
    "account": "print a link that sets a password, or make an admin",
    "log": "print the access log as CSV",
    "backup": "save all stored data to one file",
    "restore": "load a backup into an empty installation",
}
SERVERS = {"demo", "serve", "worker"}
EPILOG = """\
New here? `labelaudit demo` shows a whole audit in the browser. Without the server:

  labelaudit flag patients.csv --label diagnosis --id patient --out flags.csv

`labelaudit COMMAND --help` explains each command."""


def main(words: Sequence[str] | None = None) -> int:
    is_process, words = words is None, sys.argv[1:] if words is None else words
    if is_process and not set(words[:1]) & SERVERS:
        # A short command need not search the imported libraries for garbage, while loading or on leaving.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="labelaudit",
        description="Find the wrong labels in a table and have experts recheck them blind.",
        epilog=EPILOG,
        formatter_class=formatter,
    )
    parser.add_argument("--version", action="version", version=f"labelaudit {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=formatter)
        if name in words[:1]:
            module = import_module(f"labelaudit.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    options = parser.parse_args(words or ["--help"])
    try:
        options.run(options)
    except (InputError, OSError) as error:
        tell(f"labelaudit: {worded(error) if isinstance(error, InputError) else error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
