"""Where each corrected label comes from, through all versions and rounds."""

from collections import defaultdict
from functools import partial

import numpy as np

from labelaudit.audits.models import Run
from labelaudit.audits.runs import carried, review
from labelaudit.audits.runs.earlier import audit_decisions, sealed
from labelaudit.audits.runs.trail import load_trails
from pipelines.tables.table import Table
from pipelines.versions.traces import FINGERPRINT, STEPS, write_fingerprints


def trace_columns(run: Run, table: Table) -> dict[str, dict[str, np.ndarray]]:
    """For each label column, the columns to put beside it."""
    traces = {name: _blank_trace(table, name) for name in run.label_names}
    earlier = carried.load_decisions(run)
    for one in earlier:
        traces[one.column]["given"][one.row] = one.given
        _add(traces[one.column], one.row, one.trail)
    for name, trails in zip(run.label_names, load_trails(run), strict=True):
        for row, trail in trails.items():
            _add(traces[name], row, trail.entries)
    for one_round in run.rounds()[:-1]:
        for reviewed in review.load_reviews(one_round):
            after = np.array([*reviewed.label.classes, ""], object)[reviewed.corrected]
            traces[reviewed.label.name][f"after round {one_round.round}"] = after
    finished = [*sealed(table, earlier, run.roles), *audit_decisions(run, table)]
    prints = {name: traces[name][FINGERPRINT] for name in traces}
    for one, text in zip(finished, write_fingerprints(table, finished, run.roles.id), strict=True):
        prints[one.column][one.row] = text
    for trace in traces.values():
        trace["source"][trace["source"] == ""] = "given, not reviewed"
    return {
        name: {f"{name} ({key})": texts for key, texts in trace.items()} for name, trace in traces.items()
    }


def _blank_trace(table: Table, name: str) -> dict[str, np.ndarray]:
    """Further columns, such as the consensus, appear once they get an entry."""
    blank = partial(np.full, len(table), "", object)
    always = {key: blank() for key in ("source", "sent as", "votes")}
    return defaultdict(blank, {"given": table.typed(name).to_numpy().copy(), **always})


def _add(trace: dict[str, np.ndarray], row: int, entries: dict[str, str]) -> None:
    for key, entry in entries.items():
        trace[key][row] = STEPS.join(filter(None, [trace[key][row], entry]))
