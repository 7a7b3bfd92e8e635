"""What a zip of images turned out to hold."""

from dataclasses import dataclass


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
