"""Find the header and the data rows among titles, units, totals and notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow.compute as pc

from pipelines.errors import InputError, Question
from pipelines.tables.grid import Grid
from pipelines.tables.headings import choose_header, joined_names, numbers_groups
from pipelines.tables.numerals import matches
from pipelines.tables.options import ReadOptions
from pipelines.tables.resemblance import HEADING_ROWS, Resemblance
from pipelines.tables.spellings import fold, some

EDGE_ROWS = 100  # how far from either end a header or footer is looked for
FOOTER_ROWS = 20
TOTAL = (
    r"(grand |sub-?|zwischen)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|insgesamt|gesamtergebnis)"
)
SUMMARY = re.compile(rf"({TOTAL}|mean|average|avg|median|mittelwert|durchschnitt|moyenne)( .*|:)?")
STATISTIC = re.compile(r"(sd|std|stdev|sem|min|max|minimum|maximum|count|n)( ?[=(].*|:| dev.*)?")
EMPTY, ABOVE, UNITS = "empty", "above the header", "units or a second header"


@dataclass(frozen=True)
class Layout:
    header: int | None  # positions in the grid
    names: list[str]  # empty without a header
    skipped: dict[int, str]  # the reason why a row is no data row


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    filled = np.zeros(len(grid.cells), np.int16)
    for cells in grid.cells.columns:
        filled += pc.binary_length(cells).to_numpy() > 0
    skipped = dict.fromkeys(np.flatnonzero(filled == 0).tolist(), EMPTY)
    skipped |= dict.fromkeys(_positions(grid, options.skip_lines), "skipped as asked")
    candidates = np.delete(np.arange(len(filled)), list(skipped))
    spread = candidates[:: len(candidates) // EDGE_ROWS + 1]
    top = grid.rows(candidates[:EDGE_ROWS])
    top = {position: row for position, row in top.items() if "".join(row).strip()}
    if not top:
        raise InputError("The file is empty.")
    body = Resemblance(list((top | grid.rows(spread)).values()))

    if options.header is None:
        header: int | None = _find_header(top, body, grid)
    else:
        header = _positions(grid, [options.header])[0] if options.header else None
    names: list[str] = []
    if header is not None:
        skipped = dict.fromkeys(range(header), ABOVE) | skipped
        skipped.pop(header, None)
        names = grid.rows(np.array([header]))[header]
        candidates = candidates[candidates > header]
        for position, row in grid.rows(candidates[:HEADING_ROWS]).items():
            is_numbering = position == header + 1 and numbers_groups(names, row)
            if not (body.is_heading(row) or is_numbering) or row == names:
                break
            skipped[position] = UNITS
    skipped = _interruptions(grid, candidates, filled, body, names) | skipped
    skipped |= _footer(grid, candidates, skipped, body)
    for position in _positions(grid, options.keep_lines):
        skipped.pop(position, None)
    _check_widths(grid, header, names, skipped)
    if header is not None and options.header is None:
        for other in (header + 1, header - 1):
            if other in top and skipped.get(other) in (UNITS, ABOVE):
                upper, lower = (top[position] for position in sorted([header, other]))
                if joined := joined_names(upper, lower, names, body.usual):
                    return Layout(header, joined, skipped | {other: "joined to the column names"})
    return Layout(header, names, skipped)


def _positions(grid: Grid, lines: Sequence[int]) -> list[int]:
    wanted = np.array(lines, np.int64)
    unknown = wanted[~np.isin(wanted, grid.lines)] if len(wanted) else wanted
    if len(unknown):
        raise InputError(f"No row starts on line {unknown[0]}; the last one is on line {grid.lines[-1]}.")
    return np.searchsorted(grid.lines, wanted).tolist()


def _find_header(top: dict[int, list[str]], body: Resemblance, grid: Grid) -> int:
    positions, rows = list(top), list(top.values())
    is_data = cache(lambda i: i >= len(rows) or body.is_data(rows[i]))
    # Three in a row, because a title or a line of column numbers can look like data by itself.
    start = next((i for i in range(len(rows)) if all(map(is_data, range(i, i + 3)))), len(rows))
    first = next((i for i, row in enumerate(rows) if body.is_wide(row)), 0)
    wide = [i for i in range(start) if body.is_wide(rows[i]) and not is_data(i)]
    if body.could_be_names(rows[first]):  # also wavelengths or years, beside one word
        wide.insert(0, first)
    if wide:
        return choose_header({positions[i]: rows[i] for i in wide})
    line = int(grid.lines[positions[first]])
    raise Question(
        f"Line {line} looks like data, not column names: {some(rows[first], 6)}.",
        "header",
        {
            "0": f"The file has no header: name the columns column_1 to column_{len(rows[first])}",
            str(line): f"Line {line} holds the column names",
        },
    )


def _interruptions(
    grid: Grid, candidates: np.ndarray, filled: np.ndarray, body: Resemblance, names: list[str]
) -> dict[int, str]:
    """Repeated headers, subtotals and section titles. Only rows that a quick test picks out are read."""
    first = next((i for i, name in enumerate(names) if name.strip()), 0)
    cells = grid.cells.column(first)
    repeat = f"|{re.escape(names[first].strip())}" if names else ""
    odd_start = matches(cells, rf"(?i)^\s*(\s|{TOTAL}\b.*{repeat})\s*$")
    keys = [fold(name) for name in names]
    found = {}
    for position, row in grid.rows(candidates[(odd_start | (filled == 1))[candidates]]).items():
        if not "".join(row).strip():
            found[position] = EMPTY
        elif [fold(cell) for cell in row] == keys:
            found[position] = "repeated header"
        elif body.is_note(row):
            found[position] = "note"
        elif _is_summary(row, body):
            found[position] = "totals"
    return found


def _is_summary(row: list[str], body: Resemblance) -> bool:
    first = next((fold(cell) for cell in row if cell.strip()), "")
    if body.has_known_category(row) or (body.has_known_codes(row) and not body.has_gap(row)):
        return False
    # Max and SD are also names and states, so these need a gap in the row as well.
    return bool(SUMMARY.fullmatch(first) or (STATISTIC.fullmatch(first) and body.has_gap(row)))


def _footer(grid: Grid, candidates: np.ndarray, skipped: dict[int, str], body: Resemblance) -> dict[int, str]:
    found: dict[int, str] = {}
    sparse: dict[int, str] = {}  # a footer only if something sets these rows off from the table
    last_rows = grid.rows(candidates[1:][-FOOTER_ROWS:])
    for position, row in reversed(last_rows.items()):
        if _is_summary(row, body):
            found |= sparse | {position: "totals"}
        elif position in skipped:
            continue
        elif body.is_sparse(row) and not body.has_known_category(row):
            sparse[position] = "footer"
            if skipped.get(position - 1) == EMPTY:
                found |= sparse
        else:
            break
    return found


def _check_widths(grid: Grid, header: int | None, names: list[str], skipped: dict[int, str]) -> None:
    """A data row may differ in width only by empty, unnamed cells at its end."""
    width = grid.cells.num_columns
    names = grid.ragged.get(header, names) if header is not None else ["unnamed"] * width
    named = _used_width(names)
    problems = {
        position: len(row)
        for position, row in grid.ragged.items()
        if position not in skipped and position != header and (len(row) < named or _used_width(row) > width)
    }
    if header in grid.ragged:
        beyond = grid.cells.columns[len(names) :]
        if named > width or any(2 * matches(cells, r"\S").sum() > len(cells) for cells in beyond):
            raise InputError(
                f"The header on line {grid.lines[header]} has {len(names)} cells, but the rows below have "
                f"{width}. Give each column a name, and put quotes around cells that hold the separator."
            )
    if problems:
        position = min(problems)
        others = f" ({len(problems) - 1:,} more lines differ too)" if len(problems) > 1 else ""
        raise InputError(
            f"Line {grid.lines[position]} has {problems[position]} cells, but the table has {width}{others}. "
            "Mend it, or skip the line.",
            "skip_lines",
        )


def _used_width(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)
