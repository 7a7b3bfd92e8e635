"""Honour the decisions that a traced table records."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from labelaudit.library.contents import open_zip
from pipelines.inputs.images.archive import check_archive, pictures_by_row
from pipelines.inputs.pretrained.record import ContentOptions
from pipelines.labelled import LabelledData
from pipelines.tables.table import Table
from pipelines.versions.carrying import carry
from pipelines.versions.seen import image_digests
from pipelines.versions.traces import read_trace


def with_trace(
    table: Table, data: LabelledData, contents: ContentOptions | None, say: Callable[[str], None]
) -> LabelledData:
    decisions = [one for label in data.labels for one in read_trace(table, label.name)]
    if not decisions:
        return data
    with ExitStack() as stack:
        images, had_images = None, any(one.seen and one.seen.images for one in decisions)
        if had_images and contents and contents.images and (ids := data.id_columns) is not None:
            archive = stack.enter_context(open_zip(contents.images))
            images = image_digests(archive, pictures_by_row(check_archive(archive, ids)[1], ids))
        carrying = carry(table, data.labels, decisions, images)
    counts = carrying.counts
    say(f"Rows decided earlier, which are neither flagged nor drawn: {counts.settled_rows:,}.")
    for reason, count in counts.reasons:
        say(f"{reason}, so earlier decisions no longer hold: {count:,}.")
    if counts.unchecked:
        say("The trace has no fingerprints, so nothing shows whether cells were edited after the review.")
    if had_images and images is None:
        say("The experts also saw images, which were not compared.")
    return replace(data, settled=carrying.settled)
