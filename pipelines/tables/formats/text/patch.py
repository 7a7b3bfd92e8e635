"""Replace cells among the bytes of a CSV file or the like. Only the rows concerned are decoded."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import count

import numpy as np
import pyarrow as pa

from pipelines.tables import formulas
from pipelines.tables.formats.changes import Change, Edit, NotPatchableError, Patched, spliced
from pipelines.tables.formats.characters import codec_and_mark, now_utf8
from pipelines.tables.formats.text.reader import SAMPLE_BYTES, find_dialect
from pipelines.tables.numerals import matches
from pipelines.tables.spellings import tidy
from pipelines.tables.table import Table

QUOTED = '"(?:[^"]|"")*+"?'
RISKY = f"^{formulas.ACTIVE}|{formulas.BARED}"


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    codec, mark = codec_and_mark(raw, table.origin.encoding)
    try:
        return _patched(_File(raw, codec, len(mark), table), table, changes)
    except UnicodeEncodeError:
        patched = _patched(_File(raw.decode(codec).encode("utf-8-sig"), "utf-8", 3, table), table, changes)
        return Patched(patched.content, [now_utf8(codec), *patched.notes])


class _File:
    """A cell is a match in its row's text, whose first group is the cell as it was typed."""

    def __init__(self, raw: bytes, codec: str, start: int, table: Table) -> None:
        self.raw, self.codec = raw, codec
        sample = raw[start : 4 * SAMPLE_BYTES].decode(codec, "ignore").encode()
        self.separator, is_padded = find_dialect(sample, table.options)
        mark, padding = re.escape(self.separator), " *+" * is_padded
        cell = rf"(?:{QUOTED})?+[^{mark}\r\n]*+"
        self._pattern = cache(lambda at: re.compile(f"(?:{padding}{cell}{mark}){{{at}}}{padding}({cell})"))
        self._line_starts = (start + _line_starts(memoryview(raw)[start:], codec)).tolist()
        others = [skipped.line for skipped in table.skipped] + [table.header_line or 1]
        self._row_lines = sorted([*table.lines.tolist(), *others, len(self._line_starts)])

    def cell(self, line: int, position: int) -> re.Match[str] | None:
        next_line = self._row_lines[bisect_right(self._row_lines, line)]
        text = self.raw[self._line_starts[line - 1] : self._line_starts[next_line - 1]].decode(self.codec)
        return self._pattern(position).match(text)

    def holding(self, text: str, line: int, position: int) -> re.Match[str]:
        """The cell, which must hold what the reader found there."""
        if (cell := self.cell(line, position)) and (cell[1] == text or _bare(_text(cell[1])) == _bare(text)):
            return cell
        raise NotPatchableError

    def edit(self, line: int, cell: re.Match[str], typed: str) -> Edit:
        start = self._line_starts[line - 1] + len(cell.string[: cell.start(1)].encode(self.codec))
        if not self.raw.startswith(old := cell[1].encode(self.codec), start):
            raise NotPatchableError
        return start, start + len(old), typed.encode(self.codec)


def _line_starts(content: memoryview, codec: str) -> np.ndarray:
    """With the end of the file as the last. No encoding has a line end's code inside another character."""
    unit = np.dtype(f"u{len(' '.encode(codec))}")
    codes = np.frombuffer(content, unit)
    feed, carriage_return = np.frombuffer("\n\r".encode(codec), unit)
    returns = np.flatnonzero(codes == carriage_return)
    alone = returns[codes[np.minimum(returns + 1, len(codes) - 1)] != feed]
    ends = np.sort(np.concatenate([np.flatnonzero(codes == feed), alone]))
    return np.concatenate([[0], ends + 1, [len(codes)]]) * unit.itemsize


def _patched(file: _File, table: Table, changes: Sequence[Change]) -> Patched:
    cells, wanted = {}, {}
    for line in _risky_lines(file, table):
        for position in count():
            if not (cell := file.cell(line, position)):
                break
            cells[line, position], wanted[line, position] = cell, cell[1]

    @cache
    def label(old: str, new: str, model: int | None, position: int) -> str:
        usual = None if model is None else file.holding(new, int(table.lines[model]), position)[1]
        return _label(old, usual, new, file.separator)

    for change in changes:
        place = int(table.lines[change.row]), table.positions[change.column]
        cells[place] = old = file.holding(change.old, *place)
        wanted[place] = label(old[1], change.new, change.model, place[1])
    harmless = _neutralised(list(wanted.values()))
    edits = [file.edit(place[0], cells[place], typed) for place, typed in zip(wanted, harmless, strict=True)]
    escaped = sum(before != after for before, after in zip(wanted.values(), harmless, strict=True))
    return Patched(b"".join(spliced(file.raw, edits)), formulas.escape_notes(escaped))


def _text(typed: str) -> str:
    quoted = typed.startswith('"') and re.match(QUOTED, typed)
    return quoted[0][1:].removesuffix('"').replace('""', '"') + typed[quoted.end() :] if quoted else typed


def _bare(text: str) -> str:
    return tidy(text).lstrip("' ")


def _label(old: str, usual: str | None, new: str, separator: str) -> str:
    """Spelled and quoted as the file usually has it, and padded as the old one was."""
    if usual and usual.startswith('"'):
        return usual.rstrip()
    needs_quotes = re.compile(f'["\r\n{re.escape(separator)}]').search
    if usual:
        new = usual.strip()
    if new.startswith('"') or (
        not usual and (needs_quotes(new) or (old.startswith('"') and not needs_quotes(_text(old))))
    ):
        return _quoted(new)
    before, _, after = old.partition(old.strip())
    return before + new + after


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _risky_lines(file: _File, table: Table) -> set[int]:
    """Where a cell may need neutralising. The table's own cells have lost any apostrophe that they had."""
    if not any(mark.encode(file.codec) in file.raw for mark in "(!#"):
        return set()
    rows = np.logical_or.reduce([matches(cells, RISKY) for cells in table.cells.columns])
    others = [skipped.line for skipped in table.skipped if any(skipped.cells)]
    return {*table.lines[rows].tolist(), *others, *filter(None, [table.header_line])}


def _neutralised(typed: list[str]) -> list[str]:
    texts, result = pa.array(map(_text, typed), pa.string()), list(typed)
    for i in np.flatnonzero(matches(texts, f"^{formulas.ACTIVE}")):
        result[i] = f"\"'{typed[i][1:]}" if typed[i].startswith('"') else f"'{typed[i]}"
    for i in np.flatnonzero(matches(texts, formulas.BARED)):
        result[i] = result[i] if typed[i].startswith('"') else _quoted(result[i])
    return result
