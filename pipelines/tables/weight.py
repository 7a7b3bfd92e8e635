"""Whether a file is sure to be read within a second or two. A packed file's size says nothing of that."""

import gzip
import io
import zipfile
import zlib

from pipelines.tables.formats.catalogue import GZIP

LIGHT_BYTES = 5 * 2**20
MARKUP_FACTOR = 4  # a workbook spends about this many more bytes on a cell than text does
# Parquet and compressed SPSS can stand for any number of cells, each of any length.
UNBOUNDED = (b"PAR1", b"$FL3")


def is_light(raw: bytes) -> bool:
    if len(raw) > LIGHT_BYTES:
        return False
    try:
        if raw.startswith(GZIP):
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(LIGHT_BYTES + 1)
        if len(raw) > LIGHT_BYTES or raw.startswith(UNBOUNDED):
            return False
        if raw.startswith(b"PK\x03\x04"):
            members = zipfile.ZipFile(io.BytesIO(raw)).infolist()
            return sum(member.file_size for member in members) <= MARKUP_FACTOR * LIGHT_BYTES
    except (OSError, EOFError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile):
        pass  # damaged this early, it is refused as quickly
    return True
