"""What one round's survey has made final, by table row (from 0). An open vote is never read here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal
from uuid import UUID

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.rows.records import RowConsensus, RowDecision, RowNote, RowRound, RowVote
from labelaudit.audits.runs import files, review
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_LABEL, LabelColumn
from surveys import api as surveys

OUTCOMES: list[str | None] = [*surveys.Outcome, None]  # None: the survey was stopped before the item was sent
SURVEYS_REMEMBERED = 8


@dataclass(frozen=True, eq=False)
class Round:
    run: Run

    @cached_property
    def labels(self) -> list[LabelColumn]:
        return review.offered_labels(self.run)

    @cached_property
    def selection(self) -> Selection | None:
        return files.load_selection(self.run) if self.run.sent else None

    @cached_property
    def sent(self) -> np.ndarray:
        sent = self.selection.sent if self.selection else np.zeros(len(self.labels[0].codes), bool)
        rows, _, outcomes = self.decided(0)
        sent[rows[outcomes == OUTCOMES.index(None)]] = False
        return sent

    @cached_property
    def pilot(self) -> dict[int, list[surveys.PilotAnswer]]:
        if not (self.run.survey_id and self.run.pilot):
            return {}
        rows = files.load_pilot_rows(self.run)
        return {rows[one.item]: one.answers for one in surveys.pilot_items(self.run.survey_id)}

    @cached_property
    def notes(self) -> dict[int, list[RowNote]]:
        notes: dict[int, list[RowNote]] = {}
        if survey_id := self.run.survey_id:
            for item, expert, text in surveys.final_notes(survey_id):
                notes.setdefault(_item_rows(survey_id)[item], []).append(RowNote(expert, text))
        for row, answers in self.pilot.items():
            if written := [RowNote(answer.expert, answer.note) for answer in answers if answer.note]:
                notes[row] = written
        return notes

    def decided(self, position: int) -> np.ndarray:
        """Three lines: the rows, the class chosen or NO_LABEL, and the outcome's place in OUTCOMES."""
        return self._decided[1:, self._decided[0] == position]

    def of_row(self, row: int) -> RowRound | None:
        """None if this round did not ask about it."""
        run, notes = self.run, self.notes.get(row, [])
        if row in self.pilot:
            return RowRound(run.round, run.pk, "pilot", list(self._piloted(self.pilot[row])), notes)
        if not (run.survey_id and self.selection and self.sent[row]):
            return None
        item = next(item for item, each in _item_rows(run.survey_id).items() if each == row)
        decisions = list(map(self._worded, surveys.final_decisions_on(run.survey_id, UUID(item))))
        sent_as: Literal["flag", "control"] = "control" if self.selection.control[row] else "flag"
        return RowRound(run.round, run.pk, sent_as, decisions, notes)

    @cached_property
    def _decided(self) -> np.ndarray:
        survey_id = self.run.survey_id
        return (
            _decisions(survey_id, surveys.decisions_stamp(survey_id)) if survey_id else np.empty((4, 0), int)
        )

    def _worded(self, decision: surveys.DecisionRecord) -> RowDecision:
        label, agreed = self.labels[decision.question], decision.consensus

        def words(choice: int | None) -> str | None:
            return None if choice is None else label.classes[choice]

        seats = (decision.first, False), (decision.second, False), (decision.tiebreak, True)
        return RowDecision(
            label.name,
            [RowVote(vote.expert, is_tiebreak, words(vote.choice)) for vote, is_tiebreak in seats if vote],
            decision.outcome.value,
            words(decision.choice),
            RowConsensus(agreed.expert, agreed.given_at, words(agreed.choice), agreed.reason)
            if agreed
            else None,
        )

    def _piloted(self, answers: list[surveys.PilotAnswer]) -> Iterator[RowDecision]:
        for place, label in enumerate(self.labels if answers else ()):
            said = [(one.expert, one.choices[place]) for one in answers]
            votes = [
                RowVote(expert, False, words if words in label.classes else None) for expert, words in said
            ]
            yield RowDecision(label.name, votes, "", None, None)


@lru_cache(SURVEYS_REMEMBERED)
def _item_rows(survey_id: UUID) -> dict[str, int]:
    return files.load_rows_by_hex(Run.objects.get(survey_id=survey_id))


@lru_cache(SURVEYS_REMEMBERED)
def _decisions(survey_id: UUID, stamp: tuple[int, int]) -> np.ndarray:
    """Reading tens of thousands takes longer than a page may, so they are kept until the stamp changes."""
    rows = _item_rows(survey_id)
    lines = [
        (question, rows[item], NO_LABEL if choice is None else choice, OUTCOMES.index(outcome))
        for item, question, choice, outcome in surveys.final_decisions(survey_id)
    ]
    return np.array(lines, int).reshape(-1, 4).T
