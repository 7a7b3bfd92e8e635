"""Where an SPSS file stores each cell: in slots of 8 bytes, which most files abbreviate and some deflate."""

import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.tables.formats.changes import Edit, NotPatchableError, spliced

HEADER_BYTES = 176
PADDING, IN_FULL = 0, 253  # among the codes that abbreviate slots


def with_values(raw: bytes, about: Any, values: Mapping[tuple[int, int], Any]) -> bytes:
    """`values` goes by row and column. `about` is ReadStat's description of the file."""
    order = "<" if raw[64] in (2, 3) else ">"
    widths, start = _dictionary(raw, order)
    firsts, slots = _first_slots(widths, about), {}
    for (row, position), value in values.items():
        first = firsts[position]
        if isinstance(value, str):
            stored = value.encode(about.file_encoding or "utf-8")
            if len(stored) > widths[first]:
                raise NotPatchableError
            stored = stored.ljust(-(-widths[first] // 8) * 8)
        else:
            stored = struct.pack(f"{order}d", value)
        for part in range(len(stored) // 8):
            slots[row * len(widths) + first + part] = stored[8 * part : 8 * part + 8]
    (compression,) = struct.unpack_from(f"{order}i", raw, 72)
    if compression == 2:
        return _with_deflated_slots(raw, start, order, slots)
    plain = ((start + 8 * slot, start + 8 * slot + 8, stored) for slot, stored in slots.items())
    return b"".join(spliced(raw, _abbreviated_edits(raw, start, slots) if compression else plain))


def _dictionary(raw: bytes, order: str) -> tuple[list[int], int]:
    """Each slot's text width (0 for a number, -1 where a text goes on), and the start of the data."""
    widths: list[int] = []
    position = HEADER_BYTES

    def take(count: int) -> tuple[int, ...]:
        nonlocal position
        position += 4 * count
        return struct.unpack_from(f"{order}{count}i", raw, position - 4 * count)

    while True:
        kind, first = take(2)
        if kind == 999:
            return widths, position
        if kind == 2:  # a variable
            widths.append(first)
            has_label, missing_values = take(6)[:2]
            label_bytes = take(1)[0] if has_label else 0
            position += -(-label_bytes // 4) * 4 + 8 * abs(missing_values)
        elif kind == 3:  # value labels
            for _ in range(first):
                position += 8 + (raw[position + 8] + 8) // 8 * 8
        elif kind in (4, 6):  # the variables of those labels; a document
            position += first * (4 if kind == 4 else 80)
        elif kind == 7:  # an extension
            size, count = take(2)
            position += size * count
        else:
            raise NotPatchableError


def _first_slots(widths: list[int], about: Any) -> list[int]:
    """A text of more than 255 bytes is stored as several variables."""
    starts, firsts, variable = [slot for slot, width in enumerate(widths) if width >= 0], [], 0
    for name in about.column_names:
        firsts.append(starts[variable])
        width = int(about.original_variable_types[name][1:]) if widths[starts[variable]] == 255 else 0
        variable += -(-width // 252) if width > 255 else 1
    return firsts


def _abbreviated_edits(data: bytes, position: int, slots: Mapping[int, bytes]) -> Iterator[Edit]:
    """Eight codes come first, and then the slots among them that are written in full."""
    first = 0
    for slot in sorted(slots):
        while len(codes := data[position : position + 8]) == 8 and first + 8 - codes.count(PADDING) <= slot:
            first += 8 - codes.count(PADDING)
            position += 8 + 8 * codes.count(IN_FULL)
        index = [index for index, code in enumerate(codes) if code != PADDING][slot - first]
        place = position + 8 + 8 * codes.count(IN_FULL, 0, index)
        yield position + index, position + index + 1, bytes([IN_FULL])
        yield place, place + 8 * (codes[index] == IN_FULL), slots[slot]


def _with_deflated_slots(raw: bytes, start: int, order: str, slots: Mapping[int, bytes]) -> bytes:
    """A zsav file cuts the abbreviated slots into blocks, and lists those at its end."""
    header, summary, entry = (struct.Struct(order + fields) for fields in ("3q", "2q2i", "2q2i"))
    end = header.unpack_from(raw, start)[1]
    bias, zero, size, count = summary.unpack_from(raw, end)
    listed = entry.iter_unpack(raw[end + summary.size :][: count * entry.size])
    data = b"".join(zlib.decompress(raw[place : place + length]) for _, place, _, length in listed)
    data = b"".join(spliced(data, _abbreviated_edits(data, 0, slots)))
    blocks, entries, end = [], [], start + header.size
    for offset in range(0, len(data), size):
        blocks.append(zlib.compress(data[offset : offset + size]))
        entries.append(entry.pack(start + offset, end, min(size, len(data) - offset), len(blocks[-1])))
        end += len(blocks[-1])
    trailer = summary.pack(bias, zero, size, len(blocks)) + b"".join(entries)
    return b"".join([raw[:start], header.pack(start, end, len(trailer)), *blocks, trailer])
