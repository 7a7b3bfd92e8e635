"""What happened to each label that went to the experts, in the words of a traced table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from labelaudit.audits.models import Run
from labelaudit.audits.runs import files, review
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_LABEL
from pipelines.versions.traces import STEPS
from surveys.api import DecisionRecord, Outcome

CANNOT_ASSESS = "(cannot assess)"


@dataclass
class Trail:
    """One label of one row, through the rounds of an audit."""

    entries: dict[str, str] = field(default_factory=dict)  # by traced column
    finished_in: Run | None = None  # the last round that decided it or left it unresolved
    is_decided: bool = False


def load_trails(run: Run) -> list[dict[int, Trail]]:
    """For each label column, by table row (from 0)."""
    rounds = run.rounds()
    trails: list[dict[int, Trail]] = [defaultdict(Trail) for _ in run.label_names]
    for one in rounds:
        selection = files.load_selection(one)
        labels = zip(review.given_labels(one), review.load_decisions(one), strict=True)
        for position, (label, decisions) in enumerate(labels):
            for row, decision in decisions.items():
                if decision.is_withdrawn:
                    continue
                trail, given = trails[position][row], label.codes[row]
                for key, entry in _entries(decision, given, label.classes, sent_as(selection, position, row)):
                    step = f"round {one.round}: {entry}" if len(rounds) > 1 else entry
                    trail.entries[key] = STEPS.join(filter(None, [trail.entries.get(key), step]))
                if given != NO_LABEL and decision.outcome != Outcome.UNANSWERED:
                    trail.finished_in = one
                    trail.is_decided |= decision.choice is not None
    return list(map(dict, trails))


def _entries(
    decision: DecisionRecord, given: int, classes: Sequence[str], reason: str
) -> Iterator[tuple[str, str]]:
    yield "source", _source(decision, given)
    yield "sent as", reason
    for key, entry in ("votes", _votes(decision, classes)), ("consensus", _consensus(decision, classes)):
        if entry:
            yield key, entry


def sent_as(selection: Selection, position: int, row: int) -> str:
    if selection.flagged[position, row]:
        return "flag"
    return "control" if selection.control[row] else "flag in another label column"


def _source(decision: DecisionRecord, given: int) -> str:
    if given == NO_LABEL:
        return "no given label"
    if decision.choice is None:
        return f"given, {decision.outcome}"
    how = "both experts" if decision.outcome == Outcome.AGREED else decision.outcome
    return f"{'confirmed' if decision.choice == given else 'changed'} by {how}"


def _consensus(decision: DecisionRecord, classes: Sequence[str]) -> str:
    if (agreed := decision.consensus) is None:
        return ""
    choice = "left unresolved" if agreed.choice is None else classes[agreed.choice]
    return f"recorded by {agreed.expert} on {agreed.given_at:%Y-%m-%d}: {choice}. Reason: {agreed.reason}"


def _votes(decision: DecisionRecord, classes: Sequence[str]) -> str:
    seats = (("", decision.first), ("", decision.second), (" (tiebreaker)", decision.tiebreak))
    return "; ".join(
        f"{vote.expert}{seat}: {CANNOT_ASSESS if vote.choice is None else classes[vote.choice]}"
        for seat, vote in seats
        if vote
    )
