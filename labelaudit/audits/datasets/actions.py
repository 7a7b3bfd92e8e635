"""Every change to a dataset but its column roles, for the pages and the API alike."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import PurePath
from zipfile import is_zipfile

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from labelaudit.accounts import log
from labelaudit.accounts.models import User
from labelaudit.audits.analyses.actions import discard
from labelaudit.audits.datasets.files import DICTIONARY, IMAGE_INDEX, IMAGES, INHERITED, SAMPLE, TABLE, UPLOAD
from labelaudit.audits.journal import record
from labelaudit.audits.models import LONGEST_NAME, Dataset, ImageSet
from labelaudit.jobs import files
from labelaudit.jobs.models import Job
from labelaudit.jobs.queue import delete_scope, enqueue
from pipelines.errors import InputError
from pipelines.inputs.kind import PlainColumns
from pipelines.inputs.kinds import Input
from pipelines.tables.limits import check_bytes, check_dictionary_bytes
from pipelines.tables.options import ReadOptions
from pipelines.tables.weight import LIGHT_BYTES, is_light
from surveys import api as surveys

FIRST_CHECK = "images"


def create_dataset(
    owner: User,
    file_name: str,
    content: bytes | Iterable[bytes],
    name: str = "",
    kind: Input | None = None,
    dictionary: File | None = None,
    set_up: Callable[[Dataset], None] | None = None,
) -> Dataset:
    """Store an upload and ask a worker to read it."""
    digest = hashlib.sha256()
    name = name.replace("\0", "").strip()
    if len(name) > LONGEST_NAME:
        raise InputError(f"A name may have at most {LONGEST_NAME} characters, not {len(name):,}.", "name")
    _check_dictionary(dictionary)
    pieces = _measured([content] if isinstance(content, bytes) else content, digest.update)
    with files.drafted(pieces) as upload, transaction.atomic():
        dataset = Dataset.objects.create(
            owner=owner,
            name=name or PurePath(file_name.removesuffix(".gz")).stem[:LONGEST_NAME],
            file_name=file_name[-255:],
            sha256=digest.hexdigest(),
            input=kind or PlainColumns(),
        )
        if set_up:
            set_up(dataset)
        files.save(dataset.scope, UPLOAD, upload)
        record(dataset, owner, f"uploaded the table (SHA-256 {dataset.sha256})")
        log.record(owner, log.Action.UPLOADED, f"the table with SHA-256 {dataset.sha256}", dataset=dataset)
        if dictionary:
            _store_dictionary(dataset, owner, dictionary)
        _queue_reading(dataset)
    return dataset


@transaction.atomic
def read_again(dataset: Dataset, admin: User, options: ReadOptions) -> None:
    """Read the upload with other options. The roles have to be confirmed again, as columns may change."""
    dataset = dataset.locked()
    _forget_reading(dataset)
    dataset.read_options = options
    dataset.save()
    record(dataset, admin, "changed how the file is read")
    _queue_reading(dataset)


@transaction.atomic
def set_dictionary(dataset: Dataset, admin: User, dictionary: File | None) -> None:
    """Add, replace or remove it, and read the upload again."""
    _check_dictionary(dictionary)
    dataset = dataset.locked()
    _forget_reading(dataset)
    files.delete(dataset.scope, DICTIONARY)
    dataset.dictionary_name = ""
    dataset.verdicts = [one for one in dataset.verdicts if not one.show]  # other words may tell more
    dataset.save()
    if dictionary:
        _store_dictionary(dataset, admin, dictionary)
    else:
        record(dataset, admin, "removed the data dictionary")
    _queue_reading(dataset)


def _check_dictionary(dictionary: File | None) -> None:
    if dictionary:
        check_dictionary_bytes(dictionary.size)


def _store_dictionary(dataset: Dataset, admin: User, dictionary: File) -> None:
    content = dictionary.read()
    files.save(dataset.scope, DICTIONARY, content)
    dataset.dictionary_name = str(dictionary.name)[-255:]
    dataset.save(update_fields=["dictionary_name"])
    record(dataset, admin, f"uploaded a data dictionary (SHA-256 {hashlib.sha256(content).hexdigest()})")


def _forget_reading(dataset: Dataset) -> None:
    if dataset.runs.exists():
        raise InputError("This dataset has a run, which depends on how it was read. Upload the file again.")
    for about in dataset.preview.columns if dataset.preview else ():
        if dataset.display.get(about.name) == about.display:  # only what the admin typed stays
            del dataset.display[about.name]
    if files.exists(dataset.scope, INHERITED):
        raise InputError(
            "This version holds a deleted one's decisions, row by row. Upload a new version instead."
        )
    for analysis in dataset.analyses.all():
        discard(analysis)
    Job.objects.filter(scope=dataset.scope).delete()
    files.delete(dataset.scope, TABLE)
    files.delete(dataset.scope, SAMPLE)
    dataset.reading, dataset.rows = dataset.reading + 1, 0
    dataset.problem = dataset.preview = dataset.proposal = dataset.roles = None


def attach_images(dataset: Dataset, admin: User, zipped: File) -> None:
    """They replace any earlier ones once a worker has checked them."""
    if not (dataset.roles and dataset.roles.id):
        raise InputError("Images are matched to rows by their id. Confirm the columns with a row id first.")
    if not is_zipfile(zipped):
        raise InputError("This is not a zip file. Pack the images into one and upload that.")
    with files.drafted(zipped.chunks()) as upload, transaction.atomic():
        images = dataset.image_sets.create(id_columns=dataset.roles.id)
        files.save(images.scope, IMAGES, upload)
        enqueue(images.scope, "images", FIRST_CHECK, {"image_set_id": images.pk}, "Checking the images")
        record(dataset, admin, "uploaded images")


def match_images_again(dataset: Dataset) -> list[str]:
    """After a change of the id column. Returns what the admin should know."""
    if not (dataset.roles and dataset.roles.id):
        return []
    stale = [
        one
        for one in dataset.image_sets.all()
        if one.id_columns != dataset.roles.id and files.exists(one.scope, IMAGES)
    ]
    for images in stale:
        Job.objects.filter(scope=images.scope).delete()
        files.delete(images.scope, IMAGE_INDEX)
        ImageSet.objects.filter(pk=images.pk).update(id_columns=dataset.roles.id, summary=None, error="")
        enqueue(images.scope, "images", "again", {"image_set_id": images.pk}, "Matching the images again")
    return [f"The images are being matched again, by “{'_'.join(dataset.roles.id)}”."] if stale else []


@transaction.atomic
def remove_images(dataset: Dataset, admin: User) -> None:
    discard_images(dataset.image_sets.all())
    record(dataset, admin, "removed the images")
    log.record(admin, log.Action.DELETED, "the images", dataset=dataset)


def discard_images(image_sets: QuerySet[ImageSet]) -> None:
    for images in image_sets:
        ImageSet.objects.filter(pk=images.pk).delete()
        delete_scope(images.scope)


@transaction.atomic
def share(dataset: Dataset, admin: User, colleague: User) -> None:
    dataset.shared_with.add(colleague)
    record(dataset, admin, f"shared the dataset with {colleague}")
    log.record(admin, log.Action.SHARING, "shared", person=colleague, dataset=dataset)


@transaction.atomic
def unshare(dataset: Dataset, admin: User, colleague: User) -> None:
    """In all of the owner's versions: they hold the same rows, and each took over the sharing unasked."""
    for version in dataset.versions().filter(owner=dataset.locked().owner, shared_with=colleague):
        version.shared_with.remove(colleague)
        record(version, admin, f"stopped sharing the dataset with {colleague}")
        log.record(admin, log.Action.SHARING, "stopped sharing", person=colleague, dataset=version)


@transaction.atomic
def hand_over(dataset: Dataset, admin: User, colleague: User) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(owner=colleague)
    dataset.shared_with.remove(colleague)
    dataset.shared_with.add(admin)
    record(dataset, admin, f"handed the dataset over to {colleague}")
    log.record(admin, log.Action.SHARING, "handed over", person=colleague, dataset=dataset)


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    """Surveys, jobs and files have no foreign key to it, so no cascade finds them."""
    # The locks wait for a launch, or a worker opening a survey, so that neither is missed below.
    Dataset.objects.select_for_update(no_key=True).filter(pk=dataset.pk).first()
    for run in dataset.runs.select_for_update(no_key=True):
        if run.survey_id:
            surveys.delete_survey(run.survey_id)
    Dataset.objects.filter(pk=dataset.pk).delete()
    log.record(dataset.owner, log.Action.DELETED, f"the table with SHA-256 {dataset.sha256}", dataset=dataset)
    delete_scope(dataset.scope)


def _queue_reading(dataset: Dataset) -> None:
    params = {"dataset_id": dataset.pk, "reading": dataset.reading}
    small = files.size(dataset.scope, UPLOAD) <= LIGHT_BYTES and is_light(files.load(dataset.scope, UPLOAD))
    enqueue(dataset.scope, "read", "read", params, "Reading the file", small=small)


def _measured(pieces: Iterable[bytes], see: Callable[[bytes], None]) -> Iterable[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        check_bytes(size)
        see(piece)
        yield piece
