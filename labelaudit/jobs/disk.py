"""Free space. Files stop short of the last of it, so that answers can still be stored."""

import errno
import shutil
import sqlite3
from pathlib import Path

from django.conf import settings
from django.db import Error, connection

RESERVE_BYTES = 64 * 2**20
FULL_BYTES = 2**20
DISK_FULL = "The server's disk is full. Delete a dataset or free some space, then try again."
POSTGRESQL_DISK_FULL = "53100"


def database_folder() -> Path | None:
    """None for PostgreSQL, whose disk cannot be seen from here."""
    return Path(connection.settings_dict["NAME"]).parent if connection.vendor == "sqlite" else None


def room(folder: Path) -> int:
    """How many bytes of files still fit."""
    usage = shutil.disk_usage(folder)
    return max(0, usage.free - min(RESERVE_BYTES, usage.total // 10))


def room_for_files() -> int:
    return min(room(settings.HOME), room(database_folder() or settings.HOME))


def check_room(size: int) -> None:
    if size > room_for_files():
        raise no_room()


def no_room() -> OSError:
    return OSError(errno.ENOSPC, "The disk is full")


def database_is_full() -> bool:
    folder = database_folder()
    return folder is not None and shutil.disk_usage(folder).free < FULL_BYTES


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return isinstance(error, Error) and (
        getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error.__cause__, "sqlstate", None) == POSTGRESQL_DISK_FULL
        or database_is_full()  # SQLite also calls it an I/O error, or a file that will not open
    )
