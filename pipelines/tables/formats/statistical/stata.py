"""Where a Stata file (version 8 and later) stores each cell: in rows of a fixed width."""

import struct
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from pipelines.tables.formats.changes import NotPatchableError

# Any other type is the width of a text. The long text `Q` is only a pointer.
TYPES = {65530: "b", 65529: "h", 65528: "i", 65527: "f", 65526: "d", 32768: "Q"}
OLD_TYPES = {251: "b", 252: "h", 253: "i", 254: "f", 255: "d"}


def with_values(raw: bytes, encoding: str | None, values: Mapping[tuple[int, int], Any]) -> bytes:
    """`values` goes by row and column."""
    order, types, start = _layout(raw) if raw.startswith(b"<") else _old_layout(raw)
    offsets = [0, *accumulate(struct.calcsize(order + type) for type in types)]
    is_unicode = raw.startswith(b"<") and b"<release>117" not in raw[:40]
    content = bytearray(raw)
    for (row, position), value in values.items():
        if (type := types[position]) == "Q":
            raise NotPatchableError
        if isinstance(value, str):
            value = value.encode(encoding or ("utf-8" if is_unicode else "cp1252"))
        elif type in "bhi":
            value = int(value)
        struct.pack_into(order + type, content, start + row * offsets[-1] + offsets[position], value)
    return bytes(content)


def _layout(raw: bytes) -> tuple[str, list[str], int]:
    """The byte order, each variable's type for `struct`, and the start of the first row."""
    order = "<" if b"<byteorder>LSF" in raw[:80] else ">"
    places = struct.unpack_from(f"{order}14Q", raw, raw.index(b"</header><map>") + len("</header><map>"))
    listed = raw[places[2] + len("<variable_types>") : places[3] - len("</variable_types>")]
    types = [TYPES.get(code, f"{code}s") for (code,) in struct.iter_unpack(f"{order}H", listed)]
    return order, types, places[9] + len("<data>")


def _old_layout(raw: bytes) -> tuple[str, list[str], int]:
    if raw[0] < 113:
        raise NotPatchableError
    order = "<" if raw[1] == 2 else ">"
    (count,) = struct.unpack_from(f"{order}H", raw, 4)
    types = [OLD_TYPES.get(code, f"{code}s") for code in raw[109 : 109 + count]]
    # For each variable: its type, name, place in the sort order, format, label set and label.
    position = 109 + count * (1 + 33 + 2 + (12 if raw[0] == 113 else 49) + 33 + 81) + 2
    while True:  # past the notes
        kind, length = struct.unpack_from(f"{order}BI", raw, position)
        position += 5 + length
        if not kind:
            return order, types, position
