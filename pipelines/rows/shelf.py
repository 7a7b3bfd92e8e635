"""Named arrays in one zip file, so that a page reads the few that it needs and never the whole table."""

import io
from collections.abc import Iterable
from typing import IO
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

Entry = tuple[str, pa.Array | np.ndarray]


def pack_shelf(entries: Iterable[Entry]) -> bytes:
    packed, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression="zstd")
    with ZipFile(packed, "w") as archive:
        for name, values in entries:
            batch = pa.record_batch([values.ravel() if isinstance(values, np.ndarray) else values], ["value"])
            member = pa.BufferOutputStream()
            with pa.ipc.new_stream(member, batch.schema, options=options) as writer:
                writer.write_batch(batch)
            archive.writestr(name, member.getvalue().to_pybytes())
    return packed.getvalue()


class Shelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive = ZipFile(file)
        self.names = set(self._archive.namelist())

    def arrow(self, name: str) -> pa.Array:
        return pa.ipc.open_stream(self._archive.read(name)).read_next_batch().column(0)

    def numpy(self, name: str) -> np.ndarray:
        """Flat, whatever shape it had."""
        return self.arrow(name).to_numpy(zero_copy_only=False)
