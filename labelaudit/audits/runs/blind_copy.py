"""The job that opens a run's survey. All that an expert can ever see is copied here, and nothing else."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID, uuid4

import numpy as np

from labelaudit.accounts.models import name_key
from labelaudit.audits.datasets.examples import shown_examples
from labelaudit.audits.datasets.files import SAMPLE, image_ids, load_pictures, load_table, open_images
from labelaudit.audits.models import Dataset, Run
from labelaudit.audits.records import Screening, SentCounts
from labelaudit.audits.runs import files
from labelaudit.audits.runs.lifecycle import locked
from labelaudit.audits.runs.panel import RATED_ITEMS, barred_accounts
from labelaudit.audits.runs.review import discussed_before, questions_of, seconds_an_item, settled_before
from labelaudit.audits.runs.screening import listed_columns, newest_images, screen, visits_of
from labelaudit.audits.runs.seen import seen_files
from labelaudit.audits.runs.verdicts import still_shown, undecided, verdict_on
from labelaudit.jobs.queue import Outcome
from pipelines.audit.parts import part_size
from pipelines.audit.pilot import select_with_pilot
from pipelines.audit.selection import Selection
from pipelines.audit.settings import Effort
from pipelines.errors import InputError
from pipelines.inputs.images.archive import copies_of, pictures_by_row
from pipelines.inputs.images.matches import comparable
from pipelines.inputs.kinds import Input
from pipelines.progress import Progress
from pipelines.roles.data import is_categorical, read_features
from pipelines.roles.leak_record import VISITS
from pipelines.roles.record import Roles
from pipelines.roles.visit_order import VisitOrder
from pipelines.row_ids import file_stems
from pipelines.tables.readable import readable
from pipelines.tables.table import Table
from pipelines.versions.seen import image_digests
from surveys import api as surveys


def open_survey(progress: Progress, *, run_id: int) -> Outcome:
    """The one way in to the experts. It screens what it is about to copy, and stops at an undecided leak."""
    run = Run.objects.get(pk=run_id)
    dataset, table = run.dataset, load_table(run.dataset)
    run.roles = replace(run.roles, shown=still_shown(run))
    image_set, pictures = newest_images(dataset, table)
    order = visits_of(table, run.roles, run.input) if run.other_visits else None
    screening = screen(dataset, table, run.roles, run.input, image_set, pictures, order)
    if not run.approved or undecided(dataset, screening):
        waiting = Run.objects.filter(pk=run_id)
        return Outcome(apply=lambda: waiting.update(screening=screening, approved=False))

    selection, pilot_rows = _select(run)
    sent, controls = len(selection.rows), int(selection.control.sum())
    rows = np.concatenate([selection.rows, pilot_rows])
    ids = [uuid4() for _ in rows]
    rated = _items_by_rater(run, rows, ids)
    shown = [leak for leak in screening.leaks if verdict_on(dataset, screening, leak)]
    hidden = [leak for leak in screening.leaks if leak not in shown]
    if any(leak.column == VISITS for leak in hidden):
        order, screening = None, replace(screening, visits_by=None)
    columns, items = _blind_copies(dataset, run.roles, run.input, table, rows, ids, order)
    images: list[tuple[UUID, bytes]] = []
    digests: dict[int, str] = {}
    if image_set and all(leak.column is not None for leak in hidden):
        with open_images(image_set) as archive:  # only the rows that experts will see are ever encoded
            for item, row in zip(ids, rows, strict=True):
                images += [(item, copy) for copy in copies_of(archive, pictures[row])]
            digests = dict(zip(rows.tolist(), map(image_digests(archive, pictures), rows), strict=True))
    having = len(dict(images).keys() & ids[:sent])
    screening = replace(
        screening, leaks=shown, withheld=screening.withheld + hidden, items_with_images=having
    )
    asked, examples = questions_of(run), shown_examples(dataset, run.instructions)

    def create_survey() -> None:
        current = locked(run.pk)  # the panel may have changed meanwhile
        assert current
        barred = barred_accounts(current, rated)
        placed = [
            replace(item, barred=barred.get(item.id, ()), part=part)
            for item, part in zip(items, selection.part[rows].tolist(), strict=True)
        ]
        try:
            if sent:
                current.survey_id = surveys.create_survey(
                    # Not the dataset's name, which comes from a file name and may say anything.
                    title=f"Survey {run.pk}: {', '.join(run.label_titles)}",
                    instructions=run.instructions,
                    examples=examples,
                    questions=asked,
                    columns=columns,
                    items=placed[:sent],
                    pilot=placed[sent:],
                    images=images,
                    sample_rate=run.input.sample_rate,
                    experts=list(current.experts.order_by("pk").values_list("pk", flat=True)),
                    tiebreaker=current.tiebreaker_id,
                    repeat_share=run.repeat_percent / 100,
                )
        except surveys.SurveyError as error:
            raise InputError(str(error)) from error
        current.roles, current.sent = run.roles, SentCounts(sent - controls, controls)
        current.screening = screening
        current.save(update_fields=["survey_id", "roles", "sent", "screening"])

    visits = {row: sorted({*order.around(row).tolist()} - {row}) for row in rows.tolist()} if order else {}
    stored = files.selection_files(selection, ids[:sent]) | seen_files(digests, visits)
    if run.pilot:
        stored |= files.pilot_files(pilot_rows, ids[sent:])
    if run.screening or controls != run.controls:  # an approval or a pilot may have changed the numbers
        from labelaudit.audits.runs.forecast import forecast_files  # needs matplotlib

        stored |= forecast_files(run, files.load_flags(run), controls)
    if rated:  # for a replacement, who may not have an account yet
        stored[RATED_ITEMS] = json.dumps(rated, default=str).encode()
    return Outcome(stored, create_survey)


def look_ahead(dataset: Dataset, other_visits: bool = False) -> tuple[Screening, str]:
    """For the launch page: what the screen finds in the dataset as it stands, and one item as HTML."""
    assert dataset.roles
    images = dataset.images
    table = load_table(dataset) if images or other_visits else load_table(dataset, SAMPLE)
    order = visits_of(table, dataset.roles, dataset.input) if other_visits else None
    row, pictures, addresses = _example_row(order) if order else 0, [], []
    if images and images.summary:
        ids, first = image_ids(images, table), images.summary.previews[0].id
        row = list(map(comparable, file_stems(ids))).index(first)
        addresses = [
            f"data:image/webp;base64,{one.webp}" for one in images.summary.previews if one.id == first
        ]
        pictures = pictures_by_row(index, ids) if (index := load_pictures(images)) else []
    screening = screen(dataset, table, dataset.roles, dataset.input, images, pictures, order)
    hidden = {leak.column for leak in screening.leaks if verdict_on(dataset, screening, leak) is False}
    addresses, order = [] if None in hidden else addresses, None if VISITS in hidden else order
    columns, (item,) = _blind_copies(
        dataset, dataset.roles, dataset.input, table, np.array([row]), [uuid4()], order
    )
    return screening, surveys.preview_item(columns, item, addresses, dataset.input.sample_rate)


def _example_row(order: VisitOrder) -> int:
    """The middle visit of the subject with the most."""
    return int(np.argmax(np.minimum(order.earlier, order.later) + order.totals))


def _select(run: Run) -> tuple[Selection, np.ndarray]:
    """The survey's rows and the pilot's."""
    # A larger panel shares each part, which grows so that everyone's share takes as long.
    items = part_size(seconds_an_item(run) * (1 + run.repeat_percent / 100)) * run.experts.count() // 2
    selection, pilot = select_with_pilot(
        files.load_labels(run),
        files.load_flags(run),
        Effort(run.budget, run.controls),
        run.seed + run.round - 1,
        settled_before(run),
        items,
        size=run.pilot or 0,
        discussed=discussed_before(run),
    )
    return selection, np.flatnonzero(pilot)


def _blind_copies(
    dataset: Dataset,
    roles: Roles,
    kind: Input,
    table: Table,
    rated: np.ndarray,
    ids: Sequence[UUID],
    order: VisitOrder | None,
) -> tuple[list[surveys.Column], list[surveys.NewItem]]:
    """With an `order`, other visits are read together with the rated rows, so they have the same cells."""
    around = [order.around(row) if order else np.array([row]) for row in rated]
    rows = np.unique(np.concatenate([rated, *around]))
    lines = readable(table, listed_columns(table, roles, kind), rows, dataset.display)
    columns, numbers = [], np.full((len(rows), len(lines)), np.nan)
    for place, line in enumerate(lines):
        name, percentiles = line.columns[0], []
        if table.column(name).kind == "number" and not (
            line.is_checkboxes or is_categorical(table, name, roles)
        ):
            numbers[:, place] = table.column(name).numbers[rows]
            percentiles = np.nanpercentile(table.column(name).numbers, range(101)).tolist()
        columns.append(surveys.Column(line.name, line.unit, line.help, percentiles))
    values = [[line.texts[place] for line in lines] for place in range(len(rows))]
    bundled = kind.bundled(roles.features)
    plotted = replace(roles, features=tuple(name for name in roles.features if name in bundled))
    signals = kind.plots(read_features(table, plotted).reindex(rated))
    items, figures = [], numbers.tolist()
    for item, row, plots, near in zip(ids, rated, signals, around, strict=True):
        own, places, visits = np.searchsorted(rows, row), np.searchsorted(rows, near), None
        if order and len(near) > 1:
            first, number = (order.earlier[[near[0], row]] + 1).tolist()
            cells = [values[place] for place in places], [figures[place] for place in places]
            visits = surveys.Visits(*cells, first, number, int(order.totals[row]))
        items.append(surveys.NewItem(item, values[own], figures[own], plots, visits=visits))
    return columns, items


def _items_by_rater(run: Run, rows: np.ndarray, ids: Sequence[UUID]) -> dict[str, list[UUID]]:
    rated = defaultdict(list)
    if (raters := files.load_text_column(run, "raters")) is not None:
        for rater, item in zip(raters.iloc[rows], ids, strict=True):
            rated[name_key(rater)].append(item)
    return rated
