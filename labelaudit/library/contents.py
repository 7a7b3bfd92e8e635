"""Images and pretrained models for `flag` and `evaluate`."""

from collections.abc import Callable
from os import PathLike, fspath
from zipfile import BadZipFile, ZipFile

from pipelines.errors import InputError
from pipelines.inputs.images.archive import check_archive, pictures_by_row
from pipelines.inputs.pretrained.record import ContentOptions
from pipelines.inputs.pretrained.source import find_model
from pipelines.labelled import LabelledData
from pipelines.models.contents.vectors import with_images, with_text_embeddings
from pipelines.progress import Progress

Location = str | PathLike[str]

PROBLEMS_TOLD = 3


def asked_contents(*locations: Location | None) -> ContentOptions:
    return ContentOptions(*(fspath(each) if each else None for each in locations))


def add_contents(
    data: LabelledData, asked: ContentOptions, progress: Progress, say: Callable[[str], None]
) -> LabelledData:
    if asked.text_model and not (data.contents and data.contents.texts.shape[1]):
        raise InputError("A text model needs a column of text among the features.", "text")
    if asked.image_model and not asked.images:
        raise InputError("An image model needs a zip of images.", "images")
    text_model = find_model(asked.text_model, "texts") if asked.text_model else None
    image_model = find_model(asked.image_model, "images") if asked.image_model else None
    progress = _in_tenths(progress)
    if text_model:
        data = with_text_embeddings(data, text_model, progress)
    if asked.images and (ids := data.id_columns) is not None:
        with open_zip(asked.images) as archive:
            summary, index = check_archive(archive, ids)
            if summary.left_out:
                reasons = " ".join(summary.problems[:PROBLEMS_TOLD])
                say(f"Left out {summary.left_out:,} of the zip's files. {reasons}")
            data = with_images(data, archive, pictures_by_row(index, ids), image_model, progress)
        if not image_model:
            say("Only edges and colours are compared. A pretrained image model finds more wrong labels.")
    for source in filter(None, [text_model, image_model]):
        say(str(source.model))
    return data


def open_zip(path: str) -> ZipFile:
    try:
        return ZipFile(path)
    except BadZipFile:
        raise InputError(f"{path} is not a zip file. Pack the images into one.", "images") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "images") from None


def _in_tenths(progress: Progress) -> Progress:
    """A command prints a line for each call."""
    last = -1

    def report(done: float, step: str) -> None:
        nonlocal last
        if int(10 * done) != last:
            last = int(10 * done)
            progress(done, step)

    return report
