"""Everything that the reader decided on the user's behalf, in sentences."""

from collections import defaultdict

import numpy as np

from pipelines.tables.layout import EMPTY
from pipelines.tables.spellings import Categories, first_few, fold, shorten, some
from pipelines.tables.table import Table
from pipelines.tables.values import CODES, placeholders

LISTED = 5
SERIAL_DAYS = (32_874, 51_136)  # 1990 to 2040
HIGH_CODES = (7, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 8888, 9999, 99999, 99.9, 999.9)
MISSING_CODES = [-1, *(sign * code for sign in (-1, 1) for code in HIGH_CODES)]


def file_remarks(table: Table) -> list[str]:
    remarks = []
    if len(table.origin.sheets) > 1 and not table.options.sheet:
        remarks.append(f"Read sheet {table.origin.sheet!r} of {some(table.origin.sheets)}.")
    if table.is_encoding_guessed:
        remarks.append("Read as Western European text (cp1252). If letters look wrong, name the encoding.")
    if table.origin.has_row_names:
        remarks.append("The header is one name short, so the first column is taken for R's row names.")
    lines = defaultdict(list)
    for skipped in table.skipped:
        if skipped.reason != EMPTY or skipped.line < table.lines[-1]:
            lines[skipped.reason].append(str(skipped.line))
    for reason, numbers in lines.items():
        remarks.append(f"Skipped line{'s' * (len(numbers) > 1)} {first_few(numbers, LISTED)}: {reason}.")
    return remarks + table.dictionary.remarks


def number_remarks(table: Table, name: str) -> list[str]:
    numbers = table.column(name).numbers
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    remarks = _stray_remarks(table, name)
    if SERIAL_DAYS[0] <= low < high <= SERIAL_DAYS[1] and not (numbers % 1 > 0).any():
        remarks.append(f"Column {shorten(name)}: used as numbers, but these may be Excel's dates.")
    for extreme in sorted({low, high}.intersection(MISSING_CODES)):
        others = numbers[~np.isin(numbers, MISSING_CODES)]
        largest = np.fmax.reduce(np.abs(others), initial=0)
        is_only_negative = extreme < 0 and largest > 2 and not (others < 0).any()
        if largest and (abs(extreme) > 3 * max(largest, 1) or is_only_negative):
            remarks.append(
                f"Column {shorten(name)}: {extreme:g} counts as a value. If it is not, declare it missing."
            )
    return remarks


def _stray_remarks(table: Table, name: str) -> list[str]:
    rows = table.column(name).strays
    if not len(rows):
        return []
    cells = table.frame(rows[:LISTED], [name])[name]
    places = [f"{shorten(cell)} on {table.place(row)}" for row, cell in zip(rows, cells, strict=False)]
    listed = first_few(places, LISTED, len(rows))
    return [f"Column {shorten(name)}: not a number, so counted as missing: {listed}."]


def spelling_remarks(name: str, categories: Categories) -> list[str]:
    merges = []
    for kept, others in categories.merged.items():
        unpadded = list(dict.fromkeys(other.strip() for other in others if other.strip() != kept))
        if unpadded:
            merges.append(f"read {some(unpadded, 3)} as {shorten(kept)}")
    if any(other != other.strip() for others in categories.merged.values() for other in others):
        merges.append("ignored the spaces around some values")
    return [f"Column {shorten(name)}: {first_few(merges, LISTED, between='; ')}."] if merges else []


def label_remarks(table: Table, name: str, classes: Categories) -> list[str]:
    remarks = spelling_remarks(name, classes)
    if marks := placeholders(table, name):
        remarks.append(
            f"Column {shorten(name)}: read {some(marks)} as no label. For a class, keep spellings apart."
        )
    coded = table.about(name).codes
    unlabelled = np.flatnonzero(classes.codes < 0)
    if len(unlabelled):
        places = first_few([table.place(row) for row in unlabelled[:LISTED]], LISTED, len(unlabelled))
        remarks.append(f"Column {shorten(name)}: no label, so not audited, on {places}.")
    remarks += [
        f"Column {shorten(name)}: {shorten(mark)} counts as a class. If it is not, declare it missing."
        for mark in classes.names
        if fold(mark) in ("na", "n/a", "nan", "null")
        or (mark in coded and CODES.fullmatch(coded[mark]))
        or (mark == "9" and "8" not in classes.names)
        or (not mark.strip("-\u2013\u2014") and "+" not in "".join(classes.names))
    ]
    return remarks
