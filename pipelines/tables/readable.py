"""Cells as a person reads them: under the column's display name, with its unit, and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipelines.tables.dictionary.record import Display
from pipelines.tables.spellings import fold_truth
from pipelines.tables.table import Table

NONE_TICKED = "none ticked"
UNTICKED = ("0", "no", "unchecked")


@dataclass(frozen=True)
class Line:
    """One column, or all the checkbox columns of one question."""

    name: str
    unit: str
    help: str
    columns: tuple[str, ...]
    texts: list[str]  # one for each row; empty where nothing is recorded
    is_checkboxes: bool = False


def readable(
    table: Table,
    names: Sequence[str],
    rows: Sequence[int] | np.ndarray = (),
    display: Mapping[str, Display] | None = None,
    *,
    join_boxes: bool = True,
) -> list[Line]:
    """These columns in the order given, but never an identifier. `display` overrules the dictionary."""
    names = [name for name in names if not table.about(name).is_identifier]
    cells = table.frame(rows, names)
    seen = {name: (display or {}).get(name, table.about(name).display) for name in names}
    together: dict[tuple[bool, str], list[str]] = {}
    for name in names:
        box = table.about(name).box if join_boxes else None
        together.setdefault((bool(box), box.question if box else name), []).append(name)
    lines = []
    for (is_question, title), columns in together.items():
        own = seen[columns[0]]
        line = Line(own.name or title, own.unit, own.help, tuple(columns), cells[columns[0]].tolist())
        if is_question:
            answers = [_answer(table, name, seen[name]) for name in columns]
            between = "; " if "," in "".join(answers) else ", "
            texts = [_ticks(row, answers, between) for row in cells[columns].to_numpy(object)]
            # Otherwise a box that is not listed would pass for one that is not ticked.
            scope = f"Out of: {between.join(answers)}" * _omits_boxes(table, title, columns)
            help = " ".join(filter(None, [own.help, scope]))
            line = replace(line, name=title, unit="", help=help, texts=texts, is_checkboxes=True)
        lines.append(line)
    return lines


def is_ticked(cell: str) -> bool:
    return fold_truth(cell) not in ("", *UNTICKED)


def _answer(table: Table, name: str, display: Display) -> str:
    box = table.about(name).box
    assert box
    is_renamed = display.name not in ("", table.about(name).display.name)
    return display.name.removeprefix(f"{box.question}: ") if is_renamed else box.answer


def _ticks(cells: Sequence[str], answers: Sequence[str], between: str) -> str:
    ticked = [answer for answer, cell in zip(answers, cells, strict=True) if is_ticked(cell)]
    return between.join(ticked) or (NONE_TICKED if "".join(cells).strip() else "")


def _omits_boxes(table: Table, question: str, columns: Sequence[str]) -> bool:
    return any(
        any(map(is_ticked, table.distinct(name).cells.to_pylist()))
        for name, about in table.dictionary.fields.items()
        if about.box and about.box.question == question and name not in columns and name in table.positions
    )
