"""Every format that is read: how it is recognised, what its files are called, and where its code is.

`read(raw, options)` gives a `Grid`, and `patch(raw, table, changes)` a `Patched`. They are named, not
imported: the web process needs only the endings, and most commands read text.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Format:
    signature: bytes  # a pattern for the start of the file
    read: str
    patch: str = ""
    endings: tuple[str, ...] = ()  # of a patched file, the usual one first


FORMATS = {
    "Parquet": Format(rb"PAR1\x15", "parquet:read", "parquet:patch", ("parquet",)),
    "SPSS": Format(rb"\$FL[23]", "statistical.reader:read_spss", "statistical.patch:patch", ("sav", "zsav")),
    "Stata": Format(
        rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
        "statistical.reader:read_stata",
        "statistical.patch:patch",
        ("dta",),
    ),
    "SAS": Format(rb"HEADER RECORD\*{7}LIB|\0{12}\xc2\xea\x81\x60", "statistical.reader:read_sas"),
    "workbook": Format(
        rb"PK\x03\x04|\xd0\xcf\x11\xe0", "workbook.reader:read", "workbook.patch:patch", ("xlsx", "xlsm")
    ),
    "JSON": Format(
        rb'(\xef\xbb\xbf)?(\s|(//|#|```).*+)*+(\[\s*)?\{\s*"',  # also below comments, which it then names
        "records:read",
        "records:patch",
        ("jsonl", "ndjson", "json"),
    ),
    "ARFF": Format(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s", "arff:read", "arff:patch", ("arff",)),
    "text": Format(rb"", "text.reader:read", "text.patch:patch", ("csv", "tsv", "tab", "txt", "dat", "data")),
}
GZIP = b"\x1f\x8b"
READABLE = "Excel, CSV or TSV, SPSS, Stata, SAS, Parquet, JSON lines or ARFF"
CONVERTED_ENDINGS = ("xls", "xlsb", "ods", "xpt", "sas7bdat")  # read, but not patched


def format_of(raw: bytes) -> Format:
    """By the content, since file names are often wrong."""
    return next(format for format in FORMATS.values() if re.match(format.signature, raw))


def function(name: str) -> Callable[..., Any]:
    return resolve_name(f"{__package__}.{name}")


def own_ending(format: str, file_name: str) -> str | None:
    """Such as "sav" or "tsv.gz". None if the file can only come back as a conversion."""
    endings, name = FORMATS[format].endings, file_name.lower()
    ending = PurePath(name.removesuffix(".gz")).suffix[1:]
    if not endings or (format == "workbook" and ending in CONVERTED_ENDINGS):
        return None
    return (ending if ending in endings else endings[0]) + ".gz" * name.endswith(".gz")
