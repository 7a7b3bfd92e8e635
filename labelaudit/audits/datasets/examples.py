"""Images that instructions can show. They belong to the dataset, so that later runs can use them again."""

import base64
from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.safestring import SafeString

from labelaudit.accounts.models import User
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset
from labelaudit.jobs import files
from pipelines.errors import InputError
from surveys import api as surveys

MOST_EXAMPLES, MOST_MEGABYTES, LONGEST_SIDE = 40, 20, 1600


def example_names(dataset: Dataset) -> list[str]:
    return files.names(_scope(dataset))


def add_examples(dataset: Dataset, admin: User, uploads: Iterable[UploadedFile]) -> None:
    """All or none. Each goes by its file name, with _ for a space, and replaces one of that name."""
    named = {"_".join(str(upload.name).split()): upload for upload in uploads}
    if not named:
        return
    if len({*named, *example_names(dataset)}) > MOST_EXAMPLES:
        raise InputError(f"A dataset can have {MOST_EXAMPLES} example images. Reuse a name to replace one.")
    copies = {name: _copy(name, upload) for name, upload in named.items()}
    with transaction.atomic():
        dataset.locked()
        for name, webp in copies.items():
            files.save(_scope(dataset), name, webp)
        record(dataset, admin, "uploaded example images")


def copy_examples(source: Dataset, target: Dataset) -> None:
    for name in example_names(source):
        files.save(_scope(target), name, files.load(_scope(source), name))


def shown_examples(dataset: Dataset, instructions: str) -> dict[str, bytes]:
    """Refuses instructions that show any other image."""
    try:
        names = surveys.examples_in(instructions, example_names(dataset))
    except surveys.SurveyError as error:
        raise InputError(str(error), "instructions") from error
    return {name: files.load(_scope(dataset), name) for name in names}


def preview_instructions(dataset: Dataset, instructions: str) -> SafeString:
    images = shown_examples(dataset, instructions)
    return surveys.render_instructions(
        instructions, lambda name: f"data:image/webp;base64,{base64.b64encode(images[name]).decode()}"
    )


def _copy(name: str, upload: UploadedFile) -> bytes:
    from pipelines.inputs.images.pixels import read_pixels, to_webp  # numpy, which most requests do without

    try:
        if (upload.size or 0) > MOST_MEGABYTES * 2**20:
            raise InputError(f"is larger than {MOST_MEGABYTES} MB")
        return to_webp(read_pixels(upload.read()), LONGEST_SIDE)
    except InputError as error:
        raise InputError(f"The example image {name} {error.text}.") from error


def _scope(dataset: Dataset) -> str:
    return f"{dataset.scope}examples/"
