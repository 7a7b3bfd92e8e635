"""What every command that uses stored data does first."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from labelaudit.installation import check_not_hidden
from pipelines.errors import InputError


def start_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    if sys.platform == "win32":
        raise InputError("The server runs on Linux and macOS. On Windows, start it inside WSL.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "labelaudit.settings"
    check_not_hidden("surveys")
    os.umask(0o077)  # the database and backups hold patient data
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise InputError(f"A setting is wrong. {error}") from error
    logging.captureWarnings(True)


@contextmanager
def database_errors_explained() -> Iterator[None]:
    from django.db import DatabaseError

    from labelaudit.jobs.disk import is_disk_full

    try:
        yield
    except DatabaseError as error:
        if is_disk_full(error):
            raise InputError("The database's disk is full. Free some space, then try again.") from error
        cause = str(error).splitlines()[0]
        raise InputError(
            f"Cannot use the database ({cause}). Check DATABASE_URL or LABELAUDIT_HOME."
        ) from error


def exit_on_signals() -> None:
    """Unwind on Ctrl-C, `kill` or a closed terminal, and let no second signal cut the clean-up short."""
    stop_signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop(number: int, frame: FrameType | None) -> None:
        for stop_signal in stop_signals:
            signal.signal(stop_signal, signal.SIG_IGN)
        raise SystemExit(0)

    for stop_signal in stop_signals:
        if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:  # nohup
            signal.signal(stop_signal, stop)
