"""A dataset's files: the upload as it came, the table as it was read, and its images."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from labelaudit.audits.models import Dataset, ImageSet
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.inputs.images.summary import Picture

if TYPE_CHECKING:
    import pandas as pd

    from pipelines.tables.table import Table

UPLOAD, TABLE, SAMPLE = "upload", "table.arrow", "sample.arrow"
DICTIONARY = "dictionary"
INHERITED = "inherited.json"  # the decisions of deleted versions on its rows
IMAGES, IMAGE_INDEX = "images.zip", "pictures.json"


def load_table(dataset: Dataset, name: str = TABLE) -> "Table":
    from pipelines.tables.packed import unpack_table

    return unpack_table(files.load(dataset.scope, name))


def load_dictionary(dataset: Dataset) -> bytes | None:
    return files.load(dataset.scope, DICTIONARY) if dataset.dictionary_name else None


def load_other_table(dataset_id: int) -> "Table":
    """For `InputKind.with_sources`. Call that only to fit, so that a deletion cannot break a trained run."""
    if dataset := Dataset.objects.filter(pk=dataset_id, roles__isnull=False).first():
        return load_table(dataset)
    raise InputError("That dataset is gone. Choose again.")


def image_ids(images: ImageSet, table: "Table") -> "pd.DataFrame":
    from pipelines.tables.values import id_cells

    return id_cells(table, [table.find(name) for name in images.id_columns])


def load_pictures(images: ImageSet) -> dict[str, list[Picture]] | None:
    """Those of each id, if the check has stored them."""
    if not files.exists(images.scope, IMAGE_INDEX):
        return None
    stored = json.loads(files.load(images.scope, IMAGE_INDEX))
    return {row_id: [Picture(*each) for each in pictures] for row_id, pictures in stored.items()}


@contextmanager
def open_images(images: ImageSet) -> Iterator[ZipFile]:
    with tempfile.TemporaryFile() as copy:
        copy.writelines(files.stream(images.scope, IMAGES))
        try:
            with ZipFile(copy) as archive:
                yield archive
        except BadZipFile:
            raise InputError("The zip file is damaged. Pack the images again.") from None
