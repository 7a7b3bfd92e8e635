"""Where each corrected label comes from, through all rounds."""

from collections.abc import Sequence

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.runs import files, review
from pipelines.audit.selection import Selection
from pipelines.labelled import NO_LABEL
from pipelines.tables.table import Table
from surveys.api import DecisionRecord, Outcome

CANNOT_ASSESS = "(cannot assess)"


def trace_columns(run: Run, table: Table) -> dict[str, dict[str, np.ndarray]]:
    """For each label column, the columns to put beside it."""
    rounds = run.rounds()
    traces = {name: _blank_trace(table, name) for name in run.label_names}
    for one in rounds:
        decisions, selection = review.load_decisions(one), files.load_selection(one)
        for position, reviewed in enumerate(review.load_reviews(one, decisions)):
            label = reviewed.label
            trace = traces[label.name]
            for row, decision in decisions[position].items():
                if decision.is_withdrawn:
                    continue
                entries = {
                    "source": _source(decision, label.codes[row]),
                    "sent as": sent_as(selection, position, row),
                    "votes": _votes(decision, label.classes),
                    "consensus": _consensus(decision, label.classes),
                }
                for key, entry in entries.items():
                    if entry:
                        if key not in trace:  # only an audit that has a consensus gets its column
                            trace[key] = np.full(len(table), "", object)
                        entry = f"round {one.round}: {entry}" if len(rounds) > 1 else entry
                        trace[key][row] = f"{trace[key][row]} | {entry}" if trace[key][row] else entry
            if one != rounds[-1]:
                trace[f"after round {one.round}"] = np.array([*label.classes, ""], object)[reviewed.corrected]
    for trace in traces.values():
        trace["source"][trace["source"] == ""] = "given, not reviewed"
    return {
        name: {f"{name} ({key})": texts for key, texts in trace.items()} for name, trace in traces.items()
    }


def sent_as(selection: Selection, position: int, row: int) -> str:
    if selection.flagged[position, row]:
        return "flag"
    return "control" if selection.control[row] else "flag in another label column"


def _blank_trace(table: Table, name: str) -> dict[str, np.ndarray]:
    blank = {key: np.full(len(table), "", object) for key in ("source", "sent as", "votes")}
    return {"given": table.typed(name).to_numpy(), **blank}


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
