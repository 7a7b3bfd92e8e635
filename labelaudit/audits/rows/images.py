"""The images of a row (from 0), out of the dataset's zip."""

from zipfile import ZipFile

from labelaudit.audits.datasets.files import IMAGES
from labelaudit.audits.models import ImageSet
from labelaudit.audits.rows.ledger import Ledger
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.inputs.images.pixels import read_pixels, to_webp


def pictures_entry(images: ImageSet) -> str:
    return f"pictures-{images.pk}"


def image_names(ledger: Ledger, row: int) -> list[str]:
    if not (ledger.images and (entry := pictures_entry(ledger.images)) in ledger.shelf.names):
        return []
    return ledger.shelf.arrow(entry)[row].as_py()


def row_image(ledger: Ledger, row: int, number: int) -> bytes:
    """As WebP, like the experts' copy. The first is number 1."""
    names = image_names(ledger, row)
    if not (ledger.images and 1 <= number <= len(names)):
        raise InputError(f"Row {row + 1} has no image {number}.")
    with ZipFile(files.open_file(ledger.images.scope, IMAGES)) as archive:
        return to_webp(read_pixels(archive.read(names[number - 1])))
