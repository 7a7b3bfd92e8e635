"""Decisions on a table's labels, without a survey."""

from dataclasses import replace

from pipelines.tables.corrections import find_changes, patch_upload
from pipelines.tables.options import ReadOptions
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_label


def changes_of(table, decided, name="label"):
    """`decided` has the new class by row."""
    given = read_label(table, name)
    classes = tuple(dict.fromkeys([*given.classes, *decided.values()]))
    codes = given.codes.copy()
    codes[list(decided)] = [classes.index(new) for new in decided.values()]
    return find_changes(table, [given], [replace(given, classes=classes, codes=codes)])


def patched(upload, decided, name="label", **options):
    table = read_table(upload, ReadOptions(**options))
    return patch_upload(upload, table, changes_of(table, decided, name))
