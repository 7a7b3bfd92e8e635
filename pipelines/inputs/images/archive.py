"""Match a zip of images to a table's ids, and prove that each image can be shown."""

import base64
import zlib
from collections import defaultdict
from zipfile import BadZipFile, ZipFile

import pandas as pd
from PIL import Image

from pipelines.errors import InputError
from pipelines.inputs.images.matches import comparable, is_clutter, match_files, viewing_order
from pipelines.inputs.images.pixels import is_grey, read_pixels, shown_size, to_webp
from pipelines.inputs.images.summary import ImageSummary, Picture, Thumbnail
from pipelines.progress import Progress, silent
from pipelines.row_ids import file_stems

MAX_FILE_BYTES = 100 * 2**20
MAX_IMAGES_PER_ROW = 20
PREVIEWS = 6
PROBLEMS_LISTED = 50
Index = dict[str, list[Picture]]  # each id's files, in the order in which they are shown


def check_archive(
    archive: ZipFile, id_columns: pd.DataFrame, progress: Progress = silent
) -> tuple[ImageSummary, Index]:
    stems = file_stems(id_columns)
    ids = [comparable(text) for text in stems]
    if id_columns.shape[1] > 1 and (twice := stems.duplicated()).any():
        raise InputError(
            f"The images of two rows would both be named {ids[twice.argmax()]}. "
            "Add a column with a code for each row, and make that the id."
        )
    names_by_id: Index = defaultdict(list)
    previews: list[Thumbnail] = []
    entries = {entry.filename for entry in archive.infolist() if not entry.is_dir()}
    names = sorted(sorted(name for name in entries if not is_clutter(name)), key=viewing_order)
    found = match_files(names, set(ids))
    matches = found.ids
    problems = [f"{name} is ambiguous: it {doubt}." for name, doubt in found.doubts.items()]
    if problems and not matches:
        raise InputError(f"{problems[0]} Put the images in one folder and start each name with its id.")
    if not matches:
        raise InputError(
            f"No file in the zip is named after a value of “{stems.name}”. "
            f"The first row's image would be {ids[0]}.png or {ids[0]}.jpg."
        )
    for done, (name, row_id) in enumerate(matches.items()):
        progress(done / len(matches), f"Image {done + 1} of {len(matches)}")
        try:
            pixels = _read(archive, name, len(names_by_id[row_id]))
        except InputError as error:
            problems.append(f"{name} {error}.")
            continue
        names_by_id[row_id].append(Picture(name, *shown_size(pixels), is_grey(pixels)))
        if len(previews) < PREVIEWS:
            previews.append(
                Thumbnail(name, row_id, base64.b64encode(to_webp(pixels, longest_side=240)).decode())
            )
    if not previews:
        raise InputError(f"None of the images can be shown. {problems[-1]}")
    problems += [
        f"{name} matches no id." for name in names if name not in matches and name not in found.doubts
    ]
    summary = ImageSummary(
        images=sum(map(len, names_by_id.values())),
        rows_with_images=sum(bool(names_by_id.get(row_id)) for row_id in ids),
        rows=len(ids),
        left_out=len(problems),
        problems=problems[:PROBLEMS_LISTED],
        previews=previews,
    )
    return summary, dict(names_by_id)


def pictures_by_row(index: Index, id_columns: pd.DataFrame) -> list[list[Picture]]:
    return [index.get(comparable(text), []) for text in file_stems(id_columns)]


def copies_of(archive: ZipFile, pictures: list[Picture]) -> list[bytes]:
    """A row's images, encoded anew so that only their pixels reach an expert."""
    return [to_webp(read_pixels(archive.read(picture.name))) for picture in pictures]


def _read(archive: ZipFile, name: str, earlier_images: int) -> Image.Image:
    if earlier_images >= MAX_IMAGES_PER_ROW:
        raise InputError(f"is past the limit of {MAX_IMAGES_PER_ROW} images a row")
    entry = archive.getinfo(name)
    if entry.file_size > MAX_FILE_BYTES:
        raise InputError(f"is larger than {MAX_FILE_BYTES // 2**20} MB")
    try:
        with archive.open(entry) as file:
            content = file.read(MAX_FILE_BYTES)  # bounded, as the stated size may be false
    except (RuntimeError, BadZipFile, zlib.error, EOFError):
        raise InputError("cannot be unpacked; pack the images again, without a password") from None
    return read_pixels(content)
