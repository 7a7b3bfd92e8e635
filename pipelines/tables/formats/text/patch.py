"""Replace cells among the bytes of a CSV file or the like. Only the rows concerned are decoded."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pipelines.tables import formulas
from pipelines.tables.formats.changes import Change, Edit, NotPatchableError, Patched, spliced
from pipelines.tables.formats.characters import codec_and_mark, now_utf8
from pipelines.tables.formats.text.reader import SAMPLE_BYTES, find_dialect
from pipelines.tables.numerals import matches
from pipelines.tables.spellings import tidy
from pipelines.tables.table import Table

RISKY = f"^{formulas.ACTIVE}|{formulas.BARED}"


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    codec, mark = codec_and_mark(raw, table.origin.encoding)
    try:
        return _patched(_File(raw, codec, len(mark), table), table, changes)
    except UnicodeEncodeError:
        patched = _patched(_File(raw.decode(codec).encode("utf-8-sig"), "utf-8", 3, table), table, changes)
        return Patched(patched.content, [now_utf8(codec), *patched.notes])


@dataclass(frozen=True)
class _Cell:
    start: int  # in its row's text
    typed: str

    @property
    def is_quoted(self) -> bool:
        return self.typed.startswith('"')

    @property
    def text(self) -> str:
        quoted = re.match(r'"((?:[^"]|"")*+)"?', self.typed)
        return quoted[1].replace('""', '"') + self.typed[quoted.end() :] if quoted else self.typed


class _File:
    def __init__(self, raw: bytes, codec: str, start: int, table: Table) -> None:
        self.raw, self.codec = raw, codec
        sample = raw[start : 4 * SAMPLE_BYTES].decode(codec, "ignore").encode()
        self.separator, is_padded = find_dialect(sample, table.options)
        mark = re.escape(self.separator)
        self._cell = re.compile(rf'{" *" * is_padded}((?:"(?:[^"]|"")*+"?)?[^{mark}\r\n]*)({mark})?')
        self._line_starts = start + _line_starts(memoryview(raw)[start:], codec)
        others = [skipped.line for skipped in table.skipped] + [table.header_line or 1]
        self._row_lines = np.sort(np.concatenate([table.lines, others, [len(self._line_starts)]]))

    def row(self, line: int) -> tuple[str, list[_Cell]]:
        next_line = self._row_lines[np.searchsorted(self._row_lines, line, "right")]
        text = self.raw[self._line_starts[line - 1] : self._line_starts[next_line - 1]].decode(self.codec)
        cells = []
        for found in self._cell.finditer(text):
            cells.append(_Cell(found.start(1), found[1]))
            if not found[2]:
                break
        return text, cells

    def edit(self, line: int, text: str, cell: _Cell, typed: str) -> Edit:
        start, stop = (
            int(self._line_starts[line - 1]) + len(text[:end].encode(self.codec))
            for end in (cell.start, cell.start + len(cell.typed))
        )
        if self.raw[start:stop].decode(self.codec, "replace") != cell.typed:
            raise NotPatchableError
        return start, stop, typed.encode(self.codec)

    def needs_quotes(self, text: str) -> bool:
        return bool(re.search(f'["\r\n{re.escape(self.separator)}]', text))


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
    by_line, risky, models = defaultdict(list), _risky_lines(file, table), {}
    for change in changes:
        by_line[int(table.lines[change.row])].append(change)
        if change.model is not None and change.model not in models:
            models[change.model] = file.row(table.lines[change.model])[1]
    rows, wanted = {}, {}
    for line in risky | by_line.keys():
        rows[line] = _, cells = file.row(line)
        wanted |= {(line, position): cell.typed for position, cell in enumerate(cells) if line in risky}
        for change in by_line[line]:
            position = table.positions[change.column]
            if position >= len(cells) or _bare(cells[position].text) != _bare(change.old):
                raise NotPatchableError
            model = None if change.model is None else models[change.model][position]
            wanted[line, position] = _label(file, cells[position], model, change.new)
    edits, harmless = [], _neutralised(list(wanted.values()))
    for (line, position), typed in zip(wanted, harmless, strict=True):
        text, cells = rows[line]
        if typed != cells[position].typed:
            edits.append(file.edit(line, text, cells[position], typed))
    escaped = sum(before != after for before, after in zip(wanted.values(), harmless, strict=True))
    return Patched(b"".join(spliced(file.raw, edits)), formulas.escape_notes(escaped))


def _bare(text: str) -> str:
    return tidy(text).lstrip("' ")


def _label(file: _File, old: _Cell, model: _Cell | None, new: str) -> str:
    """Spelled and quoted as in the model, and padded as the old one was."""
    if model and model.is_quoted:
        return model.typed.rstrip()
    if model:
        new = model.text.strip()
    if new.startswith('"') or (
        not model and (file.needs_quotes(new) or (old.is_quoted and not file.needs_quotes(old.text)))
    ):
        return _quoted(new)
    before, _, after = old.typed.partition(old.typed.strip())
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
    cells = [_Cell(0, one) for one in typed]
    texts, result = pa.array([cell.text for cell in cells], pa.string()), list(typed)
    for i in np.flatnonzero(matches(texts, f"^{formulas.ACTIVE}")):
        result[i] = f"\"'{typed[i][1:]}" if cells[i].is_quoted else f"'{typed[i]}"
    for i in np.flatnonzero(matches(texts, formulas.BARED)):
        result[i] = result[i] if cells[i].is_quoted else _quoted(result[i])
    return result
