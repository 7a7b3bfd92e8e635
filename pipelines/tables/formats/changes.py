"""What every format's `patch` takes and gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pipelines.errors import InputError

Edit = tuple[int, int, bytes]  # what replaces the bytes from a start to a stop


@dataclass(frozen=True)
class Change:
    row: int  # among the data rows, from 0
    column: str
    old: str
    new: str
    model: int | None  # a row that holds the new label as the file usually stores it, if any row does


@dataclass(frozen=True)
class Patched:
    content: bytes
    notes: list[str] = field(default_factory=list)  # whatever differs besides the changed cells


class NotPatchableError(InputError):
    def __init__(self) -> None:
        super().__init__("The labels cannot be changed inside this file. Download the CSV or Excel file.")


def spliced(content: bytes, edits: Iterable[Edit]) -> Iterator[bytes | memoryview]:
    """In pieces. Insertions at one place keep their order."""
    whole, position = memoryview(content), 0
    for start, stop, replacement in sorted(edits, key=lambda edit: edit[:2]):
        yield whole[position:start]
        yield replacement
        position = stop
    yield whole[position:]
