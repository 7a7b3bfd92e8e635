"""Gather the decisions that may hold for a dataset: from its earlier versions, and from its own trace."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from labelaudit.audits.datasets.files import INHERITED, load_table, open_images
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.runs import carried, review
from labelaudit.audits.runs.files import load_pilot_rows
from labelaudit.audits.runs.screening import newest_images
from labelaudit.audits.runs.seen import load_seen
from labelaudit.audits.runs.status import decided_audits
from labelaudit.audits.runs.trail import load_trails
from labelaudit.jobs import files
from pipelines.labelled import LabelColumn
from pipelines.roles.record import Roles
from pipelines.tables.table import Table
from pipelines.versions.carrying import Carrying, carry
from pipelines.versions.matching import match_rows
from pipelines.versions.record import UNMATCHED, Decided
from pipelines.versions.seen import fingerprints, image_digests
from pipelines.versions.traces import from_origin, read_trace


def carry_into(dataset: Dataset, table: Table, roles: Roles, labels: Sequence[LabelColumn]) -> Carrying:
    decisions = [
        one for version in dataset.earlier_versions() for one in decisions_for(version, table, roles)
    ]
    decisions = sorted([*decisions, *inherited(dataset)], key=lambda one: (one.version, one.run))
    if traced := [one for name in roles.labels for one in read_trace(table, name)]:
        # It stands in for versions without an id. The others know more, such as a later consensus.
        decisions = traced + [one for one in decisions if one.row != UNMATCHED]
    with ExitStack() as stack:
        digests = None
        if any(one.seen and one.seen.images for one in decisions):
            images, pictures = newest_images(dataset, table)
            if images:
                digests = image_digests(stack.enter_context(open_images(images)), pictures)
        return carry(table, labels, decisions, digests)


def decisions_for(version: Dataset, table: Table, roles: Roles) -> list[Decided]:
    """All that this earlier version knows, each with its row in the other table."""
    audits, held = decided_audits(version), inherited(version)
    if not (version.roles and (audits or held or version.has_trace)):
        return []
    own = load_table(version)
    traced = [one for name in version.roles.labels for one in read_trace(own, name)]
    held += (replace(one, version=version.version) for one in sealed(own, traced, version.roles))
    for run in audits:
        held += [*_pilot_rows(run, own), *audit_decisions(run, own)]
    if (match := match_rows(own, version.roles.id, table, roles.id)) is None:
        return [replace(one, row=UNMATCHED) for one in held]
    ids = match.old_ids.iloc[[one.row for one in held]]
    return [
        replace(one, row=int(match.rows[one.row]), id=row_id, is_in_place=False)
        for one, row_id in zip(held, ids, strict=True)
    ]


def inherited(dataset: Dataset) -> list[Decided]:
    """What deleted versions have left to this one."""
    has_any = files.exists(dataset.scope, INHERITED)
    return carried.PACKED.validate_json(files.load(dataset.scope, INHERITED)) if has_any else []


def audit_decisions(run: Run, table: Table) -> Iterator[Decided]:
    """The labels that this audit's own panel has finished with, up to this round."""
    trails, rounds = load_trails(run), run.rounds()
    seen = {
        one: load_seen(
            one, table, {row for each in trails for row, of in each.items() if of.finished_in == one}
        )
        for one in rounds
    }
    labels = zip(carried.uploaded_labels(run), review.corrected_labels(run), trails, strict=True)
    for given, corrected, by_row in labels:
        spellings = list(map(table.about(given.name).as_in_file, corrected.classes))
        for row, trail in by_row.items():
            if trail.finished_in:
                yield Decided(
                    row,
                    given.name,
                    spellings[given.codes[row]],
                    spellings[corrected.codes[row]],
                    "decided" if trail.is_decided else "unresolved",
                    seen[trail.finished_in][row],
                    with_origin(run, trail.entries),
                    is_new_class=bool(corrected.codes[row] >= len(given.classes)),
                    version=run.dataset.version,
                    run=rounds[0].number,
                    first_row=row,
                )


def with_origin(run: Run, entries: dict[str, str]) -> dict[str, str]:
    origin = f"version {run.dataset.version}, run {run.rounds()[0].number}"
    return {key: from_origin(origin, entry) for key, entry in entries.items()}


def sealed(table: Table, decisions: Sequence[Decided], roles: Roles) -> list[Decided]:
    """One from a trace without fingerprints is from now on tied to the cells that experts would see."""
    seen = fingerprints(table, roles.shown, [one.row for one in decisions if one.seen is None])
    return [one if one.seen else replace(one, seen=seen[one.row]) for one in decisions]


def _pilot_rows(run: Run, table: Table) -> Iterator[Decided]:
    for one in run.rounds():
        for row, seen in load_seen(one, table, set(load_pilot_rows(one).values())).items():
            yield Decided(row, "", "", "", "pilot", seen, version=run.dataset.version, run=one.number)
