"""The job that lays a table out for the pages of its rows."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from labelaudit.audits.datasets.files import load_table
from labelaudit.audits.models import Analysis, Dataset
from labelaudit.audits.requests import RowIndex
from labelaudit.audits.rows.images import pictures_entry
from labelaudit.audits.runs.files import load_data
from labelaudit.audits.runs.screening import newest_images
from labelaudit.jobs.queue import Outcome
from pipelines.progress import Progress
from pipelines.rows.cells import Cells
from pipelines.rows.points import point_entries, points_of
from pipelines.rows.search import search_entries
from pipelines.rows.shelf import Entry, pack_shelf
from pipelines.tables.table import Table


def index_rows(progress: Progress, *, analysis_id: int) -> Outcome:
    analysis = Analysis.objects.get(pk=analysis_id)
    run = analysis.run
    assert run
    table, data = load_table(run.dataset), load_data(run)
    progress(0.1, "finding similar rows")
    texts = [table.text(name) for name in run.roles.text_features]
    points = points_of(data.features, run.input, texts, data.contents.vectors if data.contents else ())
    clusters = [] if points is None else list(point_entries(points))
    progress(0.4, "preparing the search")
    cells = Cells.of(table, run.roles, run.input, data.ids, analysis.request.display)
    entries = chain(cells.entries(), search_entries(cells), clusters, _picture_entries(run.dataset, table))
    return Outcome({RowIndex.file: pack_shelf(entries)})


def _picture_entries(dataset: Dataset, table: Table) -> Iterator[Entry]:
    images, pictures = newest_images(dataset, table)
    if images:
        yield (
            pictures_entry(images),
            pa.array([[one.name for one in each] for each in pictures], pa.list_(pa.string())),
        )
