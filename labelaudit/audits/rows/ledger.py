"""A run's rows with their cells, notes and images. Rows count from 0 here."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from labelaudit.audits.models import ImageSet, Run
from labelaudit.audits.requests import RowIndex
from labelaudit.audits.rows.records import Excerpt, RowCarried, RowLine, RowNote
from labelaudit.audits.rows.standing import History, Standing
from labelaudit.audits.runs import carried
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.rows.cells import ID, StoredCells
from pipelines.rows.search import excerpt
from pipelines.rows.shelf import Shelf
from pipelines.tables.spellings import find_name
from pipelines.versions.traces import TRAIL


class Ledger(History):
    def __init__(self, run: Run, index_scope: str) -> None:
        super().__init__(run)
        self.shelf = Shelf(files.open_file(index_scope, RowIndex.file))
        self.cells = StoredCells(self.shelf)

    @cached_property
    def images(self) -> ImageSet | None:
        return self.run.dataset.images

    @cached_property
    def control(self) -> np.ndarray:
        last = self.rounds[-1]
        return last.selection.control & last.sent if last.selection else last.sent

    @cached_property
    def notes(self) -> dict[int, list[RowNote]]:
        notes: dict[int, list[RowNote]] = {}
        for each in self.rounds:
            for row, written in each.notes.items():
                notes.setdefault(row, []).extend(written)
        return notes

    def position_of(self, label_column: str) -> int:
        return self.run.label_names.index(find_name(label_column, self.run.label_names, "label column"))

    def check_row(self, number: int) -> int:
        if not 1 <= number <= self.size:
            raise InputError(f"There is no row {number}: the rows are numbered from 1 to {self.size:,}.")
        return number - 1

    def subject_rows(self, row: int) -> np.ndarray:
        """With the row itself. Near-copies that are merely held out together are no subject."""
        if not self.run.roles.group:
            return np.array([row])
        groups = files.load_array(self.run.scope, "labels.npz", "groups")
        return np.flatnonzero(groups == groups[row])

    def line(self, row: int, standings: Iterable[Standing] = (), found: Excerpt | None = None) -> RowLine:
        return RowLine(
            row=row + 1,
            id=self.cells.text(row, ID) or None,
            control=bool(self.control[row]),
            labels=[each.of_row(row) for each in standings or self.standings],
            notes=len(self.notes.get(row, ())),
            excerpt=found or self._opening(row),
        )

    def _opening(self, row: int) -> Excerpt | None:
        for place in filter(None, map(self.cells.place_of, self.run.roles.text_features)):
            if text := excerpt(self.cells.text(row, place)):
                return Excerpt(self.cells.headings[place].name, text)
        return None

    def carried_to(self, row: int) -> list[RowCarried]:
        if not (self._carried and self._carried["outcomes"][:, row].any()):
            return []
        return [
            RowCarried(one.column, *(one.trail.get(key, "") for key in TRAIL))
            for one in carried.load_decisions(self.run)
            if one.row == row
        ]
