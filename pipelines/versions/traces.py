"""Read the decisions of a traced table back, and write the fingerprints that show whether they still hold."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from pydantic import TypeAdapter, ValidationError

from pipelines.roles.trace_names import letters, trace_of
from pipelines.tables.numerals import matches
from pipelines.tables.spellings import TRUTHS, fold_truth, tidy
from pipelines.tables.table import Table
from pipelines.versions.cells import digest, row_digests
from pipelines.versions.record import Decided, Seen
from pipelines.versions.seen import seen_column, what_differs

TRAIL = ("source", "sent as", "votes", "consensus")
FINGERPRINT = "fingerprint"
STEPS = " | "  # between the entries of a cell
FROM_FILE = "traced file"
FINISHED = r"(?:^\s*|[:|] )(?:(changed|confirmed) by |given, unresolved)"
HAS_ORIGIN = re.compile(rf"(round|version) \d+[:,]|{FROM_FILE}[:,]")
LONGEST_LIST = 50  # more neighbouring columns than this are named by the first and the last
Span = tuple[str, str, int, str]  # those two, the number of columns, and a digest of their names
Names = tuple[str | Span, ...]


@dataclass(frozen=True)
class _Fingerprint:
    label: str
    cells: str
    columns: Names
    images: str = ""
    subject: str = ""
    visits: tuple[str, ...] = ()
    id: tuple[str, ...] = ()  # the columns
    row: str = ""  # a digest of those, or else the row's number: no two rows get the same fingerprint


_FINGERPRINT = TypeAdapter(_Fingerprint)


def from_origin(origin: str, entries: str) -> str:
    """A traced cell, with each of its entries saying where it came from."""
    return STEPS.join(
        entry if entry.startswith(origin) else f"{origin}{',' if HAS_ORIGIN.match(entry) else ':'} {entry}"
        for entry in entries.split(STEPS)
    )


def write_fingerprints(table: Table, decisions: Sequence[Decided], id_names: Sequence[str]) -> Iterator[str]:
    """The text of each one's cell."""

    @cache
    def shortened(columns: tuple[str, ...]) -> Names:
        places = {name: place for place, name in enumerate(table.names)}
        names: list[str | Span] = []
        for _, pairs in groupby(enumerate(columns), lambda pair: places.get(pair[1], -1) - pair[0]):
            run = [name for _, name in pairs]
            names += [(run[0], run[-1], len(run), _names_digest(run))] if len(run) > LONGEST_LIST else run
        return tuple(names)

    ids = row_digests(table, id_names, np.array([one.row for one in decisions], int))
    for one, row_id in zip(decisions, ids, strict=True):
        assert one.seen
        own = {"id": id_names, "row": row_id if id_names else str(one.row + 1)}
        parts = {key: part for key, part in (vars(one.seen) | own).items() if part}
        yield json.dumps(
            {"label": one.label, **parts, "columns": shortened(one.seen.columns)}, ensure_ascii=False
        )


def read_trace(table: Table, label: str) -> list[Decided]:
    """Every decision that the columns beside this label record, whether or not it still holds."""
    trace = trace_of(label, table.names)
    if not ("source" in trace and trace.keys() & {"given", FINGERPRINT}):
        return []
    names = {key: trace[letters(key)] for key in ("given", *TRAIL, FINGERPRINT) if letters(key) in trace}
    names = {"given": label, "now": label} | names
    rows = np.flatnonzero(matches(table.typed(names["source"]), FINISHED))
    columns = {key: table.typed(name).take(rows).to_pylist() for key, name in names.items()}
    given = set(map(fold_truth, table.typed(names["given"]).unique().to_pylist()))

    @cache
    def spelt_out(short: Names) -> tuple[str, ...]:
        return tuple(name for part in short for name in _spelt_out(table, part))

    decisions: list[Decided] = []
    sharing = defaultdict(list)
    for row, *texts in zip(rows.tolist(), *columns.values(), strict=True):
        cells = dict(zip(columns, texts, strict=True))
        outcomes = re.findall(FINISHED, cells["source"])
        if FINGERPRINT in cells:
            found = _read_fingerprint(cells)
            sharing[found].append(len(decisions))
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
    copies = _copies(table, decisions, sharing)
    return [one for place, one in enumerate(decisions) if place not in copies]


def _copies(
    table: Table, decisions: Sequence[Decided], sharing: Mapping[_Fingerprint, list[int]]
) -> set[int]:
    """The places of rows that began as a copy of a decided one. That one has its id, or else its cells."""
    shared = {found: places for found, places in sharing.items() if found.row and len(places) > 1}
    claims = {
        place: (decisions[place].row, seen)
        for places in shared.values()
        for place in places
        if (seen := decisions[place].seen)
    }
    differing = dict(zip(claims, what_differs(table, list(claims.values()), None), strict=True))
    rows = np.array([row for row, _ in claims.values()], int)

    @cache
    def ids(names: tuple[str, ...]) -> dict[int, str]:
        here = [there for name in names if (there := seen_column(name, table))]
        return dict(zip(claims, row_digests(table, here, rows), strict=True))

    return claims.keys() - {
        min((ids(found.id)[place] != found.row, differing[place] is not None, place) for place in places)[-1]
        for found, places in shared.items()
    }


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


def _spelt_out(table: Table, part: str | Span) -> Sequence[str]:
    if isinstance(part, str):
        return [part]
    first, last = (seen_column(name, table) for name in part[:2])
    if not (first and last):
        return part[:2]
    names = list(table.names[table.names.index(first) : table.names.index(last) + 1])
    added = max(len(names) - part[2], 0)  # these can be found if they were inserted in one place
    without = (names[:start] + names[start + added :] for start in range(part[2] if added else 0))
    return next((each for each in without if _names_digest(each) == part[3]), names)


def _names_digest(names: Sequence[str]) -> str:
    return digest(letters("".join(names)).encode())[:8]
