"""Columns that a data dictionary marks as identifiers. They can only name a row or its subject."""

from collections.abc import Iterable

from pipelines.errors import InputError
from pipelines.tables.spellings import shorten
from pipelines.tables.table import Table

IDENTIFIER = "is marked as an identifier in the data dictionary"


def refuse_identifiers(table: Table, names: Iterable[str | None]) -> None:
    for name in names:
        if name and table.about(name).is_identifier:
            raise InputError(f"Column {shorten(name)} {IDENTIFIER}, so it is neither used nor shown.")
