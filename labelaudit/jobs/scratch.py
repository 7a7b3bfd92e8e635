"""Temporary files hold patient data, and a killed process cannot remove its own. So others can find them."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Meanwhile this process keeps all its temporary files in one folder. A lock shows that it lives."""
    with ExitStack() as stack:
        with _locked(_root(), fcntl.LOCK_SH):  # no sweep may come between the next two lines
            folder = Path(tempfile.mkdtemp(prefix=f"{os.getpgrp()}-", dir=_root()))
            stack.enter_context(_locked(folder, fcntl.LOCK_SH))
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = usual
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned() -> None:
    with suppress(BlockingIOError), _locked(_root(), fcntl.LOCK_EX | fcntl.LOCK_NB):
        for folder in _root().iterdir():
            with suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder)


def remove_of_group(process_group: int) -> None:
    """For processes that were just killed, and may hold their locks a moment longer."""
    for folder in _root().glob(f"{process_group}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def _root() -> Path:
    root = settings.HOME / "scratch"
    root.mkdir(exist_ok=True)
    return root


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
