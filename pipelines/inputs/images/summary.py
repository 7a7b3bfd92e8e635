"""What a zip of images turned out to hold."""

from dataclasses import dataclass
from typing import NamedTuple


class Picture(NamedTuple):
    """A file, with what an expert can tell about its copy without looking at what it depicts."""

    name: str
    width: int
    height: int
    is_grey: bool


@dataclass(frozen=True)
class Thumbnail:
    name: str
    id: str
    webp: str  # in base64


@dataclass(frozen=True)
class ImageSummary:
    images: int
    rows_with_images: int
    rows: int
    left_out: int
    problems: list[str]  # the first of those left out
    previews: list[Thumbnail]
