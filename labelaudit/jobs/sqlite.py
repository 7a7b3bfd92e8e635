"""SQLite has one writer at a time, and keeps what was deleted in its log. On PostgreSQL, all this idles."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from labelaudit.jobs.disk import room_for_files

INCREMENTAL = 2
PAGES_PER_STEP = 256
READER_PATIENCE_MS = 50


@contextmanager
def short_write() -> Iterator[None]:
    """One step of a long write. Waiting writers only poll, so without the pause they would never get in."""
    started = time.monotonic()
    with transaction.atomic():
        yield
        held = time.monotonic() - started
    _pause(held)


def allow_shrinking() -> None:
    """Rewrites, once, a file that cannot give free pages back. That waits for a start with room for it."""
    if _in_use() and _pragma("auto_vacuum") != INCREMENTAL:
        size = _pragma("page_count") * _pragma("page_size")
        if 2 * size < room_for_files():
            _script(f"PRAGMA auto_vacuum={INCREMENTAL}; VACUUM")
            empty_log()


def shrink() -> bool:
    """Give some free pages back to the disk, and say whether there were any."""
    if not (_in_use() and _pragma("auto_vacuum") == INCREMENTAL and _pragma("freelist_count")):
        return False
    started = time.monotonic()
    _script(f"PRAGMA incremental_vacuum({PAGES_PER_STEP})")
    _pause(time.monotonic() - started)
    return True


def empty_log() -> bool:
    """False if a reader, such as a backup, still needs it. Waiting for that would hold up every answer."""
    if not _in_use():
        return True
    with connection.cursor() as cursor:
        busy, logged, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    if busy or logged != copied:
        return False
    patience = _pragma("busy_timeout")
    _pragma(f"busy_timeout={READER_PATIENCE_MS}")
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout={patience}")


def _in_use() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _pause(seconds: float) -> None:
    if _in_use():
        time.sleep(min(seconds, 0.05))


def _pragma(text: str) -> int:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {text}").fetchone()[0]


def _script(statements: str) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.executescript(statements)  # `execute` would stop a vacuum after its first page
