"""Files kept in the database, so that hosts share no disk and a file commits with the rows about it."""

import io
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length

from labelaudit.jobs.models import FileChunk

if TYPE_CHECKING:
    import numpy as np

CHUNK_BYTES = 2**20


def save(scope: str, name: str, content: bytes | Iterable[bytes]) -> None:
    """Store or replace a file. Pass pieces, such as an upload's `chunks()`, to keep it out of memory."""
    with transaction.atomic():
        delete(scope, name)
        for position, chunk in enumerate(_chunks([content] if isinstance(content, bytes) else content)):
            FileChunk.objects.create(scope=scope, name=name, position=position, content=chunk)


def load(scope: str, name: str) -> bytes:
    return b"".join(_read_column(scope, name, "content"))


def stream(scope: str, name: str) -> Iterator[bytes]:
    """A file chunk by chunk. One that is replaced meanwhile raises; it never mixes two versions."""
    contents = FileChunk.objects.values_list("content", flat=True)
    return (bytes(contents.get(pk=pk)) for pk in _read_column(scope, name, "pk"))


def exists(scope: str, name: str) -> bool:
    return FileChunk.objects.filter(scope=scope, name=name).exists()


def names(scope: str, prefix: str = "") -> list[str]:
    first_chunks = FileChunk.objects.filter(scope=scope, position=0)
    return sorted(name for name in first_chunks.values_list("name", flat=True) if name.startswith(prefix))


def size(scope: str, name: str) -> int:
    chunks = FileChunk.objects.filter(scope=scope, name=name)
    return chunks.aggregate(size=Sum(Length("content"), default=0))["size"]


def delete(scope: str, name: str) -> None:
    FileChunk.objects.filter(scope=scope, name=name).delete()


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    import numpy as np

    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def load_arrays(scope: str, name: str) -> dict[str, "np.ndarray"]:
    import numpy as np

    with np.load(io.BytesIO(load(scope, name)), allow_pickle=False) as arrays:
        return dict(arrays)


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
    chunks = FileChunk.objects.filter(scope=scope, name=name).order_by("position")
    if values := list(chunks.values_list(column, flat=True)):
        return values
    raise FileNotFoundError(f"{scope}{name}")
