"""One page of the rows that a query asks for."""

import numpy as np
import pyarrow.compute as pc

from labelaudit.audits.rows.ledger import Ledger
from labelaudit.audits.rows.records import SHOWN, Excerpt, RowList, RowQuery
from labelaudit.audits.rows.standing import Standing
from pipelines.rows.cells import ID
from pipelines.rows.search import Found, excerpt, folded, search
from pipelines.tables.spellings import find_name
from surveys.api import Outcome

PAGE_ROWS = 50


def list_rows(ledger: Ledger, query: RowQuery) -> RowList:
    """With several label columns, one of them has to meet all conditions, and only those are listed."""
    standings, wanted = chosen_standings(ledger, query.label_column), np.ones(ledger.size, bool)
    found, noted = None, _found_notes(ledger, query.search)
    if query.search.strip():
        found = search(ledger.shelf, query.search, ledger.size)
        wanted = found.rows | _marked(ledger, list(noted))
    if query.subject_of:
        wanted &= _marked(ledger, ledger.subject_rows(ledger.check_row(query.subject_of)))
    meeting = np.array(_of_classes(standings, query)) & wanted
    kinds = [_kinds(ledger, each) for each in standings]
    by_kind = {show: meeting & [each[show] for each in kinds] for show in SHOWN}
    counts = {show: int(np.count_nonzero(each.any(axis=0))) for show, each in by_kind.items()}
    meeting = by_kind[query.show]
    rows = np.flatnonzero(meeting.any(axis=0))
    if query.order == "suspicion":
        suspicion = np.where(meeting[:, rows], [each.suspicion[rows] for each in standings], np.nan)
        rows = rows[np.argsort(-np.fmax.reduce(suspicion), kind="stable")]
    if found:
        rows = np.concatenate([rows[found.is_named[rows]], rows[~found.is_named[rows]]])
    pages = max(1, -(-len(rows) // PAGE_ROWS))
    page = min(query.page, pages)
    lines = [
        ledger.line(
            row,
            [each for each, meets in zip(standings, meeting[:, row], strict=True) if meets],
            _found_cell(ledger, found, row, query.search) or noted.get(row),
        )
        for row in rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS].tolist()
    ]
    return RowList(len(rows), counts, page, pages, lines)


def chosen_standings(ledger: Ledger, label_column: str) -> list[Standing]:
    return [ledger.standings[ledger.position_of(label_column)]] if label_column else ledger.standings


def classes_of(standings: list[Standing]) -> list[str]:
    return list(dict.fromkeys(name for each in standings for name in each.classes))


def _of_classes(standings: list[Standing], query: RowQuery) -> list[np.ndarray]:
    given, corrected = (
        name and find_name(name, classes_of(standings), "class") for name in (query.given, query.corrected)
    )

    def having(standing: Standing, codes: np.ndarray, name: str) -> np.ndarray:
        if name in standing.classes:
            return codes == standing.classes.index(name)
        return np.full(len(codes), not name)

    return [having(one, one.given, given) & having(one, one.corrected, corrected) for one in standings]


def _kinds(ledger: Ledger, standing: Standing) -> dict[str, np.ndarray]:
    return {
        "all": np.ones(ledger.size, bool),
        "flagged": standing.flagged,
        "control": ledger.control,
        "changed": standing.has_status("changed"),
        "confirmed": standing.has_status("confirmed"),
        "unresolved": standing.has_outcome(Outcome.UNRESOLVED),
        "unanswered": standing.has_status("unanswered"),
        "consensus": standing.has_outcome(Outcome.CONSENSUS),
        "waiting": standing.has_status("with the experts"),
        "notes": _marked(ledger, list(ledger.notes)),
    }


def _marked(ledger: Ledger, rows: np.ndarray | list[int]) -> np.ndarray:
    marks = np.zeros(ledger.size, bool)
    marks[rows] = True
    return marks


def _found_notes(ledger: Ledger, wanted: str) -> dict[int, Excerpt]:
    if not (plain := folded([wanted])[0].as_py()):
        return {}
    notes = [(row, note) for row, written in ledger.notes.items() for note in written]
    holding = pc.match_substring(folded([note.text for _, note in notes]), plain).to_pylist()
    return {
        row: Excerpt(f"Note of {note.expert}", excerpt(note.text, wanted))
        for (row, note), holds in zip(notes, holding, strict=True)
        if holds
    }


def _found_cell(ledger: Ledger, found: Found | None, row: int, wanted: str) -> Excerpt | None:
    """The id is listed anyway."""
    if found is None or (place := int(found.place[row])) <= ID:
        return None
    return Excerpt(ledger.cells.headings[place].name, excerpt(ledger.cells.text(row, place), wanted))
