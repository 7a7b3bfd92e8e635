"""Run jobs for a shared server. Start any number, on any host that has the server's DATABASE_URL and
REDIS_URL. Each job uses one core."""

import os
import socket
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace

from labelaudit.server.startup import database_errors_explained, exit_on_signals, start_django
from pipelines.errors import InputError

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def add_arguments(parser: ArgumentParser) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    heavy = min(cores, 5)  # a label has five folds
    for lane, default, work in (
        ("quick", max(heavy, 2), "short jobs, such as scoring and small runs,"),
        ("heavy", heavy, "folds of large runs and other long jobs"),
    ):
        parser.add_argument(
            f"--{lane}", type=int, default=default, metavar="N", help=f"{work} at once (default {default})"
        )
    parser.add_argument(
        "--name", default=f"{socket.gethostname()}-{os.getpid()}", help="a unique name for the status page"
    )
    parser.add_argument("--parent", type=int, help=SUPPRESS)  # `serve` ties its worker to itself


def run(args: Namespace) -> None:
    slots = {"quick": args.quick, "heavy": args.heavy}
    if min(slots.values()) < 0 or not any(slots.values()):
        raise InputError("--quick and --heavy must be 0 or more, and not both 0.")
    exit_on_signals()
    # Jobs run side by side already; threads inside each would only fight over the same cores.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    start_django()
    from labelaudit.server.schema import is_up_to_date
    from labelaudit.server.supervisor import supervise

    with database_errors_explained():
        while not is_up_to_date():
            print("Waiting for `labelaudit serve` to bring the database up to date.", file=sys.stderr)
            time.sleep(5)
        print(f"Worker {args.name}: {args.quick} quick and {args.heavy} heavy jobs at once.", flush=True)
        supervise(args.name, slots, args.parent)
