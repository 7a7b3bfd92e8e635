"""The jobs that read an upload and check a zip of images."""

import json
from functools import partial

from django.db import transaction

from labelaudit.audits.datasets.actions import FIRST_CHECK, discard_images
from labelaudit.audits.datasets.files import (
    IMAGE_INDEX,
    IMAGES,
    SAMPLE,
    TABLE,
    UPLOAD,
    image_ids,
    load_dictionary,
    load_table,
    open_images,
)
from labelaudit.audits.datasets.inheritance import INHERITED_FIELDS, inherit, read_like
from labelaudit.audits.models import Dataset, ImageSet
from labelaudit.audits.records import Problem
from labelaudit.jobs import files
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import Outcome
from pipelines.errors import InputError, Question
from pipelines.inputs.images.archive import check_archive
from pipelines.inputs.kinds import recognise
from pipelines.progress import Progress, stretch
from pipelines.roles.preview import describe
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions
from pipelines.tables.packed import pack_table
from pipelines.tables.reader import read_table


def read_upload(progress: Progress, *, dataset_id: int, reading: int) -> Outcome:
    dataset, current = (
        Dataset.objects.get(pk=dataset_id),
        Dataset.objects.filter(pk=dataset_id, reading=reading),
    )
    progress(0, "splitting the file into cells")
    try:
        read = partial(read_table, files.load(dataset.scope, UPLOAD), dictionary=load_dictionary(dataset))
        options, earlier = dataset.read_options, dataset.last_confirmed
        table = read_like(earlier, options, read) if earlier and reading == 1 else read(options)
        dataset.preview = describe(table, stretch(progress, 0.3, 0.9))
        if not (dataset.input.bundles(table.names) or (earlier and not dataset.input.offer)):
            dataset.input = recognise(table.names)
        if earlier:
            inherit(dataset, earlier, table)
        else:
            dataset.proposal = propose_for_experts(table, RoleOptions(), dataset.input)
    except InputError as error:
        problem = Problem(
            error.text, error.option, list(error.choices.items()) if isinstance(error, Question) else []
        )
        return Outcome(apply=lambda: current.update(problem=problem))
    progress(0.9, "storing the table")
    found = {
        name: getattr(dataset, name)
        for name in ("preview", "proposal", "input", *(INHERITED_FIELDS if earlier else ()))
    }
    return Outcome(
        {TABLE: pack_table(table), SAMPLE: pack_table(table.sample())},
        lambda: current.update(rows=len(table), **found),
    )


def reading_ended(job: Job) -> None:
    if job.error:
        current = Dataset.objects.filter(pk=job.params["dataset_id"], reading=job.params["reading"])
        current.update(problem=Problem(job.error))


def check_images(progress: Progress, *, image_set_id: int) -> Outcome:
    images = ImageSet.objects.get(pk=image_set_id)
    table = load_table(images.dataset)
    with open_images(images) as archive:
        summary, index = check_archive(archive, image_ids(images, table), progress)
    stored = {IMAGE_INDEX: json.dumps(index).encode()}
    return Outcome(stored, lambda: ImageSet.objects.filter(pk=image_set_id).update(summary=summary))


@transaction.atomic
def check_ended(job: Job) -> None:
    """A good upload replaces the earlier ones. A failed one leaves only its message."""
    for images in ImageSet.objects.filter(pk=job.params["image_set_id"]):
        if job.error:
            ImageSet.objects.filter(pk=images.pk).update(error=job.error)
            if job.key == FIRST_CHECK:  # otherwise they fit an earlier id column, which may come back
                files.delete(images.scope, IMAGES)
        else:
            discard_images(images.dataset.image_sets.filter(pk__lt=images.pk))
