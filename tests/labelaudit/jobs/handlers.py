"""Handlers that misbehave on purpose."""

import os
import signal
import tempfile
import time
import warnings

from labelaudit.jobs import files
from labelaudit.jobs.kinds import Kind
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import Outcome, cancel, enqueue
from pipelines.errors import InputError

CELL = "Doe-1961-03-04"
SCOPE = "dataset/1/"


def succeed(progress, *, scope: str, key: str):
    """Its file says which attempt made it."""
    attempt = Job.objects.get(scope=scope, key=key).attempts
    progress(0.5, "half way")
    return Outcome({key: f"attempt {attempt}".encode()})


def refuse(progress, *, scope: str, key: str):
    raise InputError("The table has no rows.")


def quote_a_cell(progress, *, scope: str, key: str):
    return float(CELL)


def warn_and_quote_a_cell(progress, *, scope: str, key: str):
    warnings.warn(CELL, stacklevel=1)
    return float(CELL)


def lose_connection(progress, *, scope: str, key: str):
    raise ConnectionError


def fail_while_storing(progress, *, scope: str, key: str):
    return Outcome({key: b"output"}, apply=lambda: refuse(progress, scope=scope, key=key))


def get_cancelled(progress, *, scope: str, key: str):
    cancel(scope)
    progress(0.5, "half way")
    files.save(scope, "carried on", b"")


def die(progress, *, scope: str, key: str):
    os.kill(os.getpid(), signal.SIGKILL)


def write_a_large_file(progress, *, scope: str, key: str):
    return Outcome({key: bytes(2**21)})


def wait_for_signal(progress, *, scope: str, key: str):
    """Runs, without reporting progress, until the test saves a file. Leaves a temporary one."""
    os.write(tempfile.mkstemp()[0], CELL.encode())
    while not files.exists(scope, "go"):
        time.sleep(0.05)
    return succeed(progress, scope=scope, key=key)


def note_ending(job):
    if files.exists(job.scope, "broken"):
        raise RuntimeError
    files.save(job.scope, f"ended {len(files.names(job.scope, 'ended'))}", job.state.encode())


HANDLERS = (
    succeed,
    refuse,
    quote_a_cell,
    warn_and_quote_a_cell,
    lose_connection,
    fail_while_storing,
    get_cancelled,
    die,
    write_a_large_file,
    wait_for_signal,
)
KINDS = {each.__name__: Kind(f"{__name__}.{each.__name__}") for each in HANDLERS}
KINDS |= {f"{name}, noted": Kind(kind.handler, f"{__name__}.note_ending") for name, kind in KINDS.items()}


def start(kind, key="job", scope=SCOPE, *, title="", small=True):
    return enqueue(scope, kind, key, {"scope": scope, "key": key}, title, small=small)
