"""How large a table may be. Each limit is checked before the work that it bounds."""

from pipelines.errors import InputError

MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_DICTIONARY_BYTES = 10 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 500
FEW_CLASSES = 50  # more need rows to spare, and get simpler models
MAX_PROBABILITIES = 25_000_000  # rows times classes, if those are not few
MAX_CATEGORIES = 1_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES >> 20} MB. Remove rows or columns.")


def check_dictionary_bytes(size: int) -> None:
    if size > MAX_DICTIONARY_BYTES:
        raise InputError(
            f"The data dictionary is over the limit of {MAX_DICTIONARY_BYTES >> 20} MB. Is it the table?"
        )


def check_unpacked_bytes(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. "
            "Remove rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table has {count:,} {what}; the limit is {limit:,}. Remove some.")
