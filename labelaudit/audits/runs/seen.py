"""What a run's experts saw of each row. Its cells are in the table; images and visits are noted."""

import json
from collections.abc import Collection, Mapping, Sequence

from labelaudit.audits.datasets.files import image_ids, load_pictures, open_images
from labelaudit.audits.models import Run
from labelaudit.jobs import files
from pipelines.inputs.images.archive import pictures_by_row
from pipelines.tables.table import Table
from pipelines.versions.record import Seen
from pipelines.versions.seen import fingerprints, image_digests

SEEN = "seen.json"


def seen_files(images: Mapping[int, str], visits: Mapping[int, Sequence[int]]) -> dict[str, bytes]:
    """By row: the digests of its images, and the other rows that its item showed."""
    return {SEEN: json.dumps([images, visits]).encode()}


def load_seen(run: Run, table: Table, rows: Collection[int]) -> dict[int, Seen]:
    if not rows:
        return {}
    if files.exists(run.scope, SEEN):
        stored = json.loads(files.load(run.scope, SEEN))
        images, visits = ({int(row): each for row, each in part.items()} for part in stored)
    else:
        images, visits = _images_of_older_run(run, table, rows), {}
    shown = {*run.roles.shown, *run.input.bundled(run.roles.features)}
    columns = [name for name in table.names if name in shown]
    return fingerprints(table, columns, sorted(rows), images, run.roles.group or "", visits)


def _images_of_older_run(run: Run, table: Table, rows: Collection[int]) -> dict[int, str]:
    """It noted nothing, so the dataset's images stand in, unless they are known to be others."""
    images, screening = run.dataset.images, run.screening
    if not run.showed_images:
        return {}
    index = load_pictures(images) if images else None
    if not (images and index) or (screening and screening.images != images.matching):
        return dict.fromkeys(rows, "replaced")
    with open_images(images) as archive:
        digests = image_digests(archive, pictures_by_row(index, image_ids(images, table)))
        return {row: digests(row) for row in rows}
