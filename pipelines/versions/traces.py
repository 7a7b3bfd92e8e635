"""Read the decisions of a traced table back, and write the fingerprints that show whether they still hold."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from pydantic import TypeAdapter, ValidationError

from pipelines.tables.numerals import matches
from pipelines.tables.spellings import TRUTHS, fold_truth, tidy
from pipelines.tables.table import Table
from pipelines.versions.matching import same_column
from pipelines.versions.record import Decided, Seen

TRAIL = ("source", "sent as", "votes", "consensus")
FINGERPRINT = "fingerprint"
STEPS = " | "  # between the entries of a cell
FROM_FILE = "traced file"
FINISHED = r"(?:^\s*|[:|] )(?:(changed|confirmed) by |given, unresolved)"
HAS_ORIGIN = re.compile(rf"(round|version) \d+[:,]|{FROM_FILE}[:,]")
LONGEST_LIST = 50  # more neighbouring columns than this are named by the first and the last
Names = tuple[str | tuple[str, str], ...]


@dataclass(frozen=True)
class _Fingerprint:
    label: str
    cells: str
    columns: Names
    images: str = ""
    subject: str = ""
    visits: tuple[str, ...] = ()


_FINGERPRINT = TypeAdapter(_Fingerprint)


def from_origin(origin: str, entries: str) -> str:
    """A traced cell, with each of its entries saying where it came from."""
    return STEPS.join(
        entry if entry.startswith(origin) else f"{origin}{',' if HAS_ORIGIN.match(entry) else ':'} {entry}"
        for entry in entries.split(STEPS)
    )


def write_fingerprints(table: Table, decisions: Sequence[Decided]) -> Iterator[str]:
    """The text of each one's cell."""

    @cache
    def shortened(columns: tuple[str, ...]) -> Names:
        places = {name: place for place, name in enumerate(table.names)}
        names: list[str | tuple[str, str]] = []
        for _, pairs in groupby(enumerate(columns), lambda pair: places.get(pair[1], -1) - pair[0]):
            run = [name for _, name in pairs]
            names += [(run[0], run[-1])] if len(run) > LONGEST_LIST else run
        return tuple(names)

    for one in decisions:
        assert one.seen
        parts = {key: part for key, part in vars(one.seen).items() if part}
        yield json.dumps(
            {"label": one.label, **parts, "columns": shortened(one.seen.columns)}, ensure_ascii=False
        )


def read_trace(table: Table, label: str) -> list[Decided]:
    """Every decision that the columns beside this label record, whether or not it still holds."""
    names = {key: same_column(f"{label} ({key})", table) for key in ("given", *TRAIL, FINGERPRINT)}
    if not (names["given"] and names["source"]):
        return []
    rows = np.flatnonzero(matches(table.typed(names["source"]), FINISHED))
    columns = {
        key: table.typed(name).take(rows).to_pylist()
        for key, name in (names | {"now": label}).items()
        if name
    }
    given = set(map(fold_truth, table.typed(names["given"]).unique().to_pylist()))

    @cache
    def spelt_out(short: Names) -> tuple[str, ...]:
        return tuple(name for part in short for name in _spelt_out(table, part))

    decisions = []
    for row, *texts in zip(rows.tolist(), *columns.values(), strict=True):
        cells = dict(zip(columns, texts, strict=True))
        outcomes = re.findall(FINISHED, cells["source"])
        if FINGERPRINT in cells:
            found = _read_fingerprint(cells)
            chosen, seen = (
                found.label,
                Seen(spelt_out(found.columns), found.cells, found.images, found.subject, found.visits),
            )
        else:
            chosen, seen = _label_in_words(cells, outcomes), None
        decisions.append(
            Decided(
                row,
                label,
                cells["given"],
                chosen,
                "decided" if any(outcomes) else "unresolved",
                seen,
                {key: from_origin(FROM_FILE, cells[key]) for key in TRAIL if cells.get(key)},
                is_new_class=bool(chosen) and fold_truth(chosen) not in given,
                is_in_place=True,
                first_row=row,
            )
        )
    return decisions


def _read_fingerprint(cells: Mapping[str, str]) -> _Fingerprint:
    try:
        return _FINGERPRINT.validate_json(cells[FINGERPRINT])
    except ValidationError:
        return _Fingerprint(cells["now"], "fits no row", ())


def _label_in_words(cells: Mapping[str, str], outcomes: Sequence[str]) -> str:
    """Without a fingerprint: the decided label, or nothing if the row's label cannot be that one."""
    if "changed" not in outcomes:
        return cells["given"]
    now = fold_truth(cells["now"])
    is_named = (
        f": {tidy(cells['now'])}".casefold()
        in f"{cells.get('votes', '')} {cells.get('consensus', '')}".casefold()
    )
    is_back = outcomes.count("changed") == 1 and now == fold_truth(cells["given"])
    return cells["now"] if (is_named or now in TRUTHS) and not is_back else ""


def _spelt_out(table: Table, part: str | tuple[str, str]) -> Sequence[str]:
    if isinstance(part, str):
        return [part]
    first, last = (same_column(name, table) for name in part)
    return table.names[table.names.index(first) : table.names.index(last) + 1] if first and last else part
