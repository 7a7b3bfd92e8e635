"""Between bytes and text, for every format that is text."""

import codecs

import charset_normalizer

from pipelines.errors import InputError
from pipelines.tables.formats.catalogue import READABLE
from pipelines.tables.formats.changes import Patched

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def as_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text without a byte-order mark, and the encoding that it had."""
    if raw.isascii() and not encoding:  # nothing to decode
        return raw, "ascii"
    candidates = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else ENCODINGS
    # Symbols and short cells look like noise to the library, so its ranking is left aside:
    # bytes that are valid UTF-8 are UTF-8.
    matches = charset_normalizer.from_bytes(
        raw, cp_isolation=candidates, threshold=100, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(
            f"The file is not a table ({READABLE}), or not text in "
            f"{encoding or 'UTF-8, UTF-16 or cp1252'}. If it is other text, name its encoding.",
            "encoding",
        )
    return str(match).encode(), match.encoding.replace("_", "-")


def codec_and_mark(raw: bytes, encoding: str | None) -> tuple[str, bytes]:
    """A codec for any piece of a file that was read in `encoding`, and the byte-order mark before them."""
    encoding = "utf-8" if encoding in (None, "ascii") else str(encoding)
    for codec in MARKED:
        if codec.startswith(encoding) and raw.startswith(mark := "\ufeff".encode(codec)):
            return codec, mark
    return encoding, b""


def encoded_like(raw: bytes, encoding: str | None, text: str) -> Patched:
    codec, mark = codec_and_mark(raw, encoding)
    try:
        return Patched(mark + text.encode(codec))
    except UnicodeEncodeError:
        return Patched(text.encode("utf-8-sig"), [now_utf8(codec)])


def now_utf8(codec: str) -> str:
    return f"It is now UTF-8, since {codec} lacks a letter of a new label."
