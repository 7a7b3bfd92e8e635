"""Files kept in the database, so that hosts share no disk and a file commits with the rows about it."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import IO, TYPE_CHECKING, Any
from zipfile import ZipFile

from django.db import Error, connection, transaction
from django.db.models import BinaryField, F, QuerySet
from django.db.models.functions import Now, Substr

from labelaudit.jobs.disk import check_room
from labelaudit.jobs.erasing import discard
from labelaudit.jobs.models import CHUNK_BYTES, Chunk, StoredFile
from labelaudit.jobs.sqlite import short_write

if TYPE_CHECKING:
    import numpy as np

DRAFT_LIFE = timedelta(minutes=10)  # after its last chunk; then its writer is taken to have died
READ_AHEAD_BYTES = 2**16
Draft = bytes | StoredFile


@contextmanager
def drafted(content: bytes | Iterable[bytes]) -> Iterator[Draft]:
    """Write content of any size ahead of the transaction that will `save` it, which then takes no time.

    Pass pieces, such as an upload's `chunks()`, to keep it out of memory. Unless saved, it is erased.
    """
    if isinstance(content, bytes) and len(content) < CHUNK_BYTES:
        yield content
        return
    draft = StoredFile.objects.create(expires_at=Now() + DRAFT_LIFE)
    try:
        for chunk in _chunks([content] if isinstance(content, bytes) else content):
            check_room(len(chunk))
            with short_write():
                _update_draft(draft, size=F("size") + len(chunk), expires_at=Now() + DRAFT_LIFE)
                draft.chunks.create(content=chunk)
        yield draft
    finally:
        if not connection.needs_rollback:
            with suppress(Error):  # then it expires
                discard(StoredFile.objects.filter(pk=draft.pk, scope=None))


@transaction.atomic
def save(scope: str, name: str, content: Draft) -> None:
    """Store or replace a file. On SQLite every answer waits meanwhile, so large content is `drafted`."""
    delete(scope, name)
    if isinstance(content, StoredFile):
        _update_draft(content, scope=scope, name=name, expires_at=None)
    else:
        file = StoredFile.objects.create(scope=scope, name=name, size=len(content))
        for chunk in _chunks([content]):
            file.chunks.create(content=chunk)


def load(scope: str, name: str) -> bytes:
    return b"".join(_read_column(scope, name, "content"))


def stream(scope: str, name: str) -> Iterator[bytes]:
    """A file chunk by chunk. One that is erased meanwhile raises; it never mixes two versions."""
    contents = Chunk.objects.values_list("content", flat=True)
    return (bytes(contents.get(pk=pk)) for pk in _read_column(scope, name, "pk"))


def open_file(scope: str, name: str) -> IO[bytes]:
    """For reading parts of a large file. Like `stream`, it never mixes two versions."""
    return io.BufferedReader(_Reader(_read_column(scope, name, "pk"), size(scope, name)), READ_AHEAD_BYTES)


def exists(scope: str, name: str) -> bool:
    return _named(scope, name).exists()


def names(scope: str, prefix: str = "") -> list[str]:
    stored = StoredFile.objects.filter(scope=scope).values_list("name", flat=True)
    return sorted(name for name in stored if name.startswith(prefix))


def size(scope: str, name: str) -> int:
    return _named(scope, name).values_list("size", flat=True).first() or 0


def delete(scope: str, name: str) -> None:
    discard(_named(scope, name))


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    import numpy as np

    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def load_arrays(scope: str, name: str) -> dict[str, "np.ndarray"]:
    import numpy as np

    with np.load(io.BytesIO(load(scope, name)), allow_pickle=False) as arrays:
        return dict(arrays)


def load_array(scope: str, name: str, key: str) -> "np.ndarray":
    """One of those that `pack_arrays` packed, without reading the others."""
    import numpy as np

    with ZipFile(open_file(scope, name)) as archive:
        return np.load(io.BytesIO(archive.read(f"{key}.npy")), allow_pickle=False)


class _Reader(io.RawIOBase):
    def __init__(self, chunks: list[int], size: int) -> None:
        self.chunks, self.size, self.position = chunks, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self.position, self.size)[whence]) < 0:
            raise OSError("A file has nothing before its start.")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        number, start = divmod(self.position, CHUNK_BYTES)
        part = Substr("content", start + 1, min(len(buffer), CHUNK_BYTES), output_field=BinaryField())
        content = bytes(Chunk.objects.values_list(part, flat=True).get(pk=self.chunks[number]))
        buffer[: len(content)] = content
        self.position += len(content)
        return len(content)


def _named(scope: str, name: str) -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(scope=scope, name=name)


def _update_draft(draft: StoredFile, **fields: object) -> None:
    if not StoredFile.objects.filter(pk=draft.pk, expires_at__gt=Now()).update(**fields):
        raise TimeoutError("The draft has expired, and may be partly erased.")


def _chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Ends with a short or empty chunk, so that an empty file exists too."""
    buffer = bytearray()
    for piece in pieces:
        for start in range(0, len(piece), CHUNK_BYTES):
            buffer += piece[start : start + CHUNK_BYTES]
            if len(buffer) >= CHUNK_BYTES:
                yield bytes(buffer[:CHUNK_BYTES])
                del buffer[:CHUNK_BYTES]
    yield bytes(buffer)


def _read_column(scope: str, name: str, column: str) -> list[Any]:
    chunks = Chunk.objects.filter(file__scope=scope, file__name=name).order_by("pk")
    if values := list(chunks.values_list(column, flat=True)):
        return values
    raise FileNotFoundError(f"{scope}{name}")
