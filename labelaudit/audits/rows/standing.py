"""Where every row of a run stands, as arrays with one entry a row. Rows count from 0 here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.rows.records import RowLabel, Status
from labelaudit.audits.rows.rounds import OUTCOMES, Round
from labelaudit.audits.runs import carried, review
from labelaudit.jobs import files
from pipelines.labelled import NO_LABEL
from surveys.api import Outcome

STATUSES: tuple[Status, ...] = get_args(Status)
NO_OUTCOME = -1
CARRIED_OUTCOMES = {
    carried.BY_VOTES: Outcome.AGREED,
    carried.BY_CONSENSUS: Outcome.CONSENSUS,
    carried.UNRESOLVED: Outcome.UNRESOLVED,
}


@dataclass(frozen=True, eq=False)
class Standing:
    """Of one label column."""

    name: str
    classes: list[str]
    given: np.ndarray
    suggested: np.ndarray
    suspicion: np.ndarray
    flagged: np.ndarray
    corrected: np.ndarray
    outcome: np.ndarray  # of the last round that answered
    status: np.ndarray

    def has_status(self, status: Status) -> np.ndarray:
        return self.status == STATUSES.index(status)

    def has_outcome(self, outcome: Outcome) -> np.ndarray:
        return self.outcome == OUTCOMES.index(outcome)

    def of_row(self, row: int) -> RowLabel:
        given, suggested, corrected = (
            None if codes[row] == NO_LABEL else self.classes[codes[row]]
            for codes in (self.given, self.suggested, self.corrected)
        )
        suspicion = None if np.isnan(self.suspicion[row]) else float(self.suspicion[row])
        status = STATUSES[self.status[row]]
        return RowLabel(self.name, given, suggested, suspicion, bool(self.flagged[row]), status, corrected)


class History:
    """For one request. A comparison has the rows, flags and decisions of the run that it is compared with."""

    def __init__(self, run: Run) -> None:
        self.run, self.size = run.reviewed_run, run.dataset.rows
        self.rounds = [Round(each) for each in run.rounds()]

    @cached_property
    def standings(self) -> list[Standing]:
        return [self._standing(position) for position in range(len(self.run.label_names))]

    @cached_property
    def _kept_out(self) -> np.ndarray:
        if not (self.run.previous_id or self.run.carried):
            return np.zeros(self.size, bool)
        selection = self.rounds[-1].selection
        return (
            selection.earlier | review.discussed_before(self.run) if selection else review.kept_out(self.run)
        )

    @cached_property
    def _carried(self) -> dict[str, np.ndarray]:
        return carried.load_arrays(self.run)

    def _standing(self, position: int) -> Standing:
        uploaded = first = self.rounds[0].labels[position]
        if self._carried:
            uploaded = replace(first, codes=self._carried["uploaded"][position].astype(int))
        offered = [each.labels[position].classes for each in self.rounds]
        classes = list(dict.fromkeys(name for names in offered for name in names))
        # Each round offers its own extra classes. NO_LABEL picks the last entry, and so stays itself.
        recodings = [np.array([*map(classes.index, names), NO_LABEL]) for names in offered]
        given, audited = uploaded.all_codes, uploaded.codes != NO_LABEL
        corrected = first.all_codes.copy()
        outcome, status = np.full(self.size, NO_OUTCOME, np.int8), np.zeros(self.size, np.int8)

        def mark(rows: np.ndarray | list[int], word: Status) -> None:
            status[rows] = STATUSES.index(word)

        if self._carried:
            late = self._carried["late"][position]
            np.copyto(corrected, late, where=late != NO_LABEL)
            mark(self._carried["discussed"], "in the pilot")
            for code, word in CARRIED_OUTCOMES.items():
                outcome[self._carried["outcomes"][position] == code] = OUTCOMES.index(word)
        for each, recoding in zip(self.rounds, recodings, strict=True):
            rows, choices, outcomes = each.decided(position)
            mark(list(each.pilot), "in the pilot")
            mark(each.sent, "with the experts" if each.run.state == Run.State.REVIEWING else "unanswered")
            answered = (audited & each.sent)[rows] & (outcomes != OUTCOMES.index(Outcome.UNANSWERED))
            outcome[rows[answered]] = outcomes[answered]
            chosen = answered & (choices != NO_LABEL)
            corrected[rows[chosen]] = recoding[choices[chosen]]
        mark(outcome != NO_OUTCOME, "confirmed")
        mark(outcome == OUTCOMES.index(Outcome.UNRESOLVED), "unresolved")
        mark(corrected != given, "changed")
        mark(~audited, "not audited")
        mark(given == NO_LABEL, "no label")
        suggested, suspicion, flagged = (
            files.load_array(self.run.scope, f"flags-{position}.npz", key)
            for key in ("suggested", "suspicion", "flagged")
        )
        suggested, flagged = recodings[-1][suggested], flagged & ~self._kept_out
        return Standing(
            uploaded.name, classes, given, suggested, suspicion, flagged, corrected, outcome, status
        )
