"""The decisions that an audit took over. Its first round freezes them, so they outlive their source."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter

from labelaudit.audits.models import Run
from labelaudit.audits.runs.files import load_labels
from labelaudit.jobs import files
from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.roles.order import with_classes
from pipelines.versions.carrying import Carrying
from pipelines.versions.record import Decided

DECISIONS, ARRAYS = "carried.json", "carried.npz"
BY_VOTES, BY_CONSENSUS, UNRESOLVED = 1, 2, 3  # among the outcomes; 0 where nothing was carried
PACKED = TypeAdapter(list[Decided])


def carried_files(uploaded: Sequence[LabelColumn], carrying: Carrying) -> dict[str, bytes]:
    codes = np.array([label.codes for label in uploaded], np.int16)
    arrays = {"uploaded": codes, "settled": carrying.settled, "discussed": carrying.discussed}
    arrays["late"] = np.full_like(codes, NO_LABEL)  # the labels that a consensus has given since
    arrays["classes"] = np.array([len(label.classes) for label in uploaded])
    return decision_files(carrying.carried, [label.name for label in uploaded], arrays)


def decision_files(
    decisions: list[Decided], labels: list[str], arrays: dict[str, np.ndarray]
) -> dict[str, bytes]:
    """The outcomes also go into an array, for pages that cannot wait for every decision to be read."""
    outcomes = np.zeros(arrays["uploaded"].shape, np.int8)
    for one in decisions:
        is_agreed = "by consensus" in one.trail.get("source", "")
        outcome = UNRESOLVED if one.outcome == "unresolved" else BY_CONSENSUS if is_agreed else BY_VOTES
        outcomes[labels.index(one.column), one.row] = outcome
    return {
        DECISIONS: PACKED.dump_json(decisions),
        ARRAYS: files.pack_arrays(arrays | {"outcomes": outcomes}),
    }


def load_decisions(run: Run) -> list[Decided]:
    first = run.rounds()[0]
    return PACKED.validate_json(files.load(first.scope, DECISIONS)) if first.carried else []


def load_arrays(run: Run) -> dict[str, np.ndarray]:
    """Those that were stored, or none."""
    first = run.rounds()[0]
    return files.load_arrays(first.scope, ARRAYS) if first.carried else {}


def uploaded_labels(run: Run) -> tuple[LabelColumn, ...]:
    """As the first round read them from the table, before any decision."""
    labels, stored = load_labels(run.rounds()[0]), load_arrays(run)
    if not stored:
        return labels
    return tuple(
        with_classes(replace(label, codes=codes.astype(int)), label.classes[:count])
        for label, codes, count in zip(labels, stored["uploaded"], stored["classes"], strict=True)
    )
