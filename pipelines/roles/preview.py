"""Look at a table's columns once, so that no page has to."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pipelines.errors import InputError
from pipelines.progress import Progress, silent
from pipelines.roles.clues import classes_if_few, is_label
from pipelines.roles.facts import ColumnFacts, HeadLine, Preview, Skipped
from pipelines.roles.identifiers import refuse_identifiers
from pipelines.roles.labels import positive_of
from pipelines.roles.order import grading_of
from pipelines.roles.splits import read_parts
from pipelines.tables import remarks, values
from pipelines.tables.layout import EMPTY, UNITS
from pipelines.tables.limits import MAX_CATEGORIES
from pipelines.tables.spellings import cut_short, shorten, tidy
from pipelines.tables.table import Table

PREVIEW_ROWS = 8
PREVIEW_COLUMNS = 60
SKIPPED_LINES = 30
LONGEST_UNIT = 15


def describe(table: Table, progress: Progress = silent) -> Preview:
    columns = []
    for index, name in enumerate(table.names):
        progress(index / len(table.names), f"looking at column {index + 1} of {len(table.names)}")
        columns.append(_describe_column(table, name))
    head = table.frame(range(min(PREVIEW_ROWS, len(table))), table.names[:PREVIEW_COLUMNS]).to_numpy(
        copy=True
    )
    head[:, [column.is_identifier for column in columns[:PREVIEW_COLUMNS]]] = "(identifier)"
    skipped = [line for line in table.skipped if line.reason != EMPTY][:SKIPPED_LINES]
    return Preview(
        rows=len(table),
        format=table.origin.format,
        encoding=table.origin.encoding,
        separator=table.origin.separator,
        decimal=table.decimal,
        sheet=table.origin.sheet,
        sheets=table.origin.sheets,
        header=table.header_line,
        remarks=remarks.file_remarks(table),
        skipped=[
            Skipped(one.line, one.reason, _excerpt(" | ".join(filter(None, one.cells)))) for one in skipped
        ],
        head=[HeadLine(int(table.lines[row]), list(map(_excerpt, cells))) for row, cells in enumerate(head)],
        columns=columns,
    )


def _describe_column(table: Table, name: str) -> ColumnFacts:
    column = table.column(name)
    many = len(table.distinct(name).cells) > MAX_CATEGORIES
    problems = {
        "label": _problem(values.read_label, table, name),
        "split": _problem(read_parts, table, name),
        "id": _problem(values.read_ids, table, name),
        "category": _problem(values.read_categories, table, name) if many else "",
        "number": _problem(values.read_numbers, table, name),
    }
    facts = ColumnFacts(name, column.kind, "", [], problems, display=table.about(name).display)
    if refusal := _problem(lambda table, name: refuse_identifiers(table, [name]), table, name):
        return replace(facts, is_identifier=True, problems=problems | {"label": refusal})
    if column.kind == "number":
        missing = np.isnan(column.numbers)
        facts.unit, facts.remarks = _unit(table, name), remarks.number_remarks(table, name)
        facts.range = [f"{extreme(column.numbers):.6g}" for extreme in (np.nanmin, np.nanmax)]
    elif column.kind == "category" and not problems["category"]:
        categories = values.read_categories(table, name)
        missing = categories.codes < 0
        facts.remarks, facts.variety = remarks.spelling_remarks(name, categories), len(categories.names)
    else:
        missing = (table.text(name).str.strip() == "").to_numpy()
    facts.missing = int(missing.sum())
    facts.remarks = _beside(name, facts.remarks)
    # A table can have thousands of columns of counts. Their values are listed once one is made a label.
    if not problems["label"] and (column.kind != "number" or classes_if_few(table, name) or is_label(name)):
        list_classes(table, facts)
    return facts


def list_classes(table: Table, facts: ColumnFacts) -> None:
    name, classes = facts.name, values.read_classes(table, facts.name)
    facts.classes = list(zip(classes.names, classes.counts, strict=True))
    facts.unused = [each for each in values.read_choices(table, name) if each not in classes.names]
    facts.label_remarks = _beside(name, remarks.label_remarks(table, name, classes))
    facts.positive = positive_of(name, classes) if len(classes.names) == 2 else ""
    grading = grading_of(table, name, classes.names)
    facts.scale, facts.is_graded = list(grading.scale), grading.is_proposed


def _beside(name: str, sentences: list[str]) -> list[str]:
    """As they are shown beside the column's name."""
    return [sentence.removeprefix(f"Column {shorten(name)}: ") for sentence in sentences]


def _unit(table: Table, name: str) -> str:
    """From the row of units, if the file has one."""
    cells = next((line.cells for line in table.skipped if line.reason == UNITS), [])
    position = table.positions[name]
    unit = tidy(cells[position]).strip("[]()") if position < len(cells) else ""
    return unit if len(unit) <= LONGEST_UNIT and unit != "-" else ""


def _problem(read: Callable[[Table, str], object], table: Table, name: str) -> str:
    try:
        read(table, name)
    except InputError as error:
        return error.text
    return ""


def _excerpt(text: str) -> str:
    return cut_short(tidy(text), 100)
