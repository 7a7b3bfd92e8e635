"""The job that opens a run's survey. All that an expert can ever see is copied here, and nothing else."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID, uuid4

import numpy as np

from labelaudit.accounts.models import User
from labelaudit.audits.datasets.files import IMAGE_INDEX, load_table, open_images
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Display, SentCounts
from labelaudit.audits.runs import files
from labelaudit.audits.runs.lifecycle import locked
from labelaudit.audits.runs.panel import RATED_ITEMS
from labelaudit.audits.runs.review import settled_before
from labelaudit.jobs.files import load
from labelaudit.jobs.queue import Outcome
from pipelines.audit.selection import select_rows
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from pipelines.inputs.images.archive import check_archive, copies_of
from pipelines.progress import Progress
from pipelines.roles.data import is_categorical
from pipelines.tables.table import Table
from surveys import api as surveys


def open_survey(progress: Progress, *, run_id: int) -> Outcome:
    run = Run.objects.get(pk=run_id)
    labels, table = files.load_labels(run), load_table(run.dataset)
    effort, seed = Effort(run.budget, run.controls), run.seed + run.round - 1
    selection = select_rows(labels, files.load_flags(run), effort, seed, settled_before(run))
    rows, controls = selection.rows, int(selection.control.sum())
    ids = [uuid4() for _ in rows]
    run.roles = replace(run.roles, shown=_still_shown(run))
    rated = _items_by_rater(run, rows, ids)
    columns, items = _blind_copies(run, table, rows, ids, _barred_accounts(run, rated))
    images = _images(run.dataset, table, rows, ids)

    def create_survey() -> None:
        current = locked(run.pk)  # the panel may have changed meanwhile
        assert current
        try:
            if items:
                current.survey_id = surveys.create_survey(
                    # Not the dataset's name, which comes from a file name and may say anything.
                    title=f"Survey {run.pk}: {', '.join(run.label_names)}",
                    instructions=run.instructions,
                    questions=[
                        surveys.Question(run.questions[label.name], label.classes) for label in labels
                    ],
                    columns=columns,
                    items=items,
                    images=images,
                    sample_rate=run.input.sample_rate,
                    experts=list(current.experts.order_by("pk").values_list("pk", flat=True)),
                    tiebreaker=current.tiebreaker_id,
                    repeat_share=run.repeat_percent / 100,
                )
        except surveys.SurveyError as error:
            raise InputError(str(error)) from error
        current.roles, current.sent = run.roles, SentCounts(len(rows) - controls, controls)
        current.save(update_fields=["survey_id", "roles", "sent"])

    stored = files.selection_files(selection, ids)
    if rated:  # for a replacement, who may not have an account yet
        stored[RATED_ITEMS] = json.dumps(rated, default=str).encode()
    return Outcome(stored, create_survey)


def _still_shown(run: Run) -> tuple[str, ...]:
    """A column hidden since the launch stays hidden, unless the dataset is now set up for other labels."""
    now = run.dataset.roles
    assert now
    same_audit = set(run.label_names) <= set(now.labels)
    return tuple(name for name in run.roles.shown if name in now.shown or not same_audit)


def _blind_copies(
    run: Run, table: Table, rows: np.ndarray, ids: Sequence[UUID], barred: Mapping[UUID, list[int]]
) -> tuple[list[surveys.Column], list[surveys.NewItem]]:
    roles = run.roles
    plotted = run.input.bundled(roles.features)
    shown = [name for name in table.names if name in roles.shown and name not in plotted]
    columns, numbers = [], np.full((len(rows), len(shown)), np.nan)
    for place, name in enumerate(shown):
        percentiles = []
        if table.column(name).kind == "number" and not is_categorical(table, name, roles):
            numbers[:, place] = table.column(name).numbers[rows]
            percentiles = np.nanpercentile(table.column(name).numbers, range(101)).tolist()
        display = run.dataset.display.get(name, Display())
        columns.append(surveys.Column(display.name or name, display.unit, display.help, percentiles))
    values = table.frame(rows, shown).to_numpy(object).tolist()
    signals = run.input.plots(files.load_data(run).features.iloc[rows])
    copies = zip(ids, values, numbers.tolist(), signals, [barred.get(id, []) for id in ids], strict=True)
    return columns, [surveys.NewItem(*copy) for copy in copies]


def _images(
    dataset: Dataset, table: Table, rows: np.ndarray, ids: Sequence[UUID]
) -> list[tuple[UUID, bytes]]:
    """From the newest good set. Only the few rows that experts will see are ever encoded."""
    for images in dataset.image_sets.filter(error="").reverse():
        row_ids = table.text(table.find(images.id_column))
        # A quick run can overtake the check, and must not open without the images.
        with suppress(*[InputError] * images.is_pending), open_images(images) as archive:
            index = (
                check_archive(archive, row_ids)[1]
                if images.is_pending
                else json.loads(load(images.scope, IMAGE_INDEX))
            )
            items = zip(ids, row_ids.iloc[rows], strict=True)
            return [(item, copy) for item, row_id in items for copy in copies_of(archive, index, row_id)]
    return []


def _items_by_rater(run: Run, rows: np.ndarray, ids: Sequence[UUID]) -> dict[str, list[UUID]]:
    rated = defaultdict(list)
    if (raters := files.load_text_column(run, "raters")) is not None:
        for rater, item in zip(raters.iloc[rows], ids, strict=True):
            rated[rater.casefold()].append(item)
    return rated


def _barred_accounts(run: Run, rated: Mapping[str, list[UUID]]) -> dict[UUID, list[int]]:
    """For each item, the account of whoever gave its label, if they have one."""
    experts = User.objects.filter(is_admin=False).values_list("username", "pk")
    accounts = {name.casefold(): account for name, account in (*experts, *run.rater_experts.items())}
    return {item: [accounts[rater]] for rater in rated.keys() & accounts.keys() for item in rated[rater]}
