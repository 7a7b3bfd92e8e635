"""Give a file back with its decided labels changed: the upload itself where possible, else a conversion."""

import gzip
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipelines.labelled import NO_LABEL, LabelColumn
from pipelines.tables.formats.catalogue import FORMATS, GZIP, function
from pipelines.tables.formats.changes import Change, NotPatchableError, Patched
from pipelines.tables.reader import unpacked
from pipelines.tables.spellings import Distinct
from pipelines.tables.table import Table


def find_changes(
    table: Table, given: Sequence[LabelColumn], corrected: Sequence[LabelColumn]
) -> list[Change]:
    """In table order. `given` is how the audit read the table; `corrected` may have further classes."""
    changes = []
    for before, after in zip(given, corrected, strict=True):
        distinct = Distinct.of(table.typed(before.name))
        spellings = distinct.cells.to_pylist()
        for code, name in enumerate(after.classes):
            holds = before.codes == before.classes.index(name) if name in before.classes else np.False_
            new, model = table.about(before.name).as_in_file(name), None
            if holds.any():
                usual = np.bincount(distinct.indices[holds]).argmax()
                new, model = spellings[usual].strip(), int((distinct.indices == usual).argmax())
            for row in np.flatnonzero((after.codes == code) & ~holds & (before.codes != NO_LABEL)).tolist():
                changes.append(Change(row, before.name, spellings[distinct.indices[row]], new, model))
    return sorted(changes, key=lambda change: change.row)


def patch_upload(upload: bytes, table: Table, changes: Sequence[Change], *, gzipped: bool = False) -> Patched:
    """`table` is what the reader made of `upload`. Raises `NotPatchableError` rather than guess."""
    if not (patch := FORMATS[table.origin.format].patch):
        raise NotPatchableError
    raw = unpacked(upload)
    # Even without changes, a text may hold formulas, and a workbook may be of a kind that is only converted.
    is_needed = changes or table.origin.format in ("text", "workbook")
    patched = function(patch)(raw, table, changes) if is_needed else Patched(raw)
    if not gzipped:
        return patched
    is_same = patched.content == raw and upload.startswith(GZIP)
    return replace(patched, content=upload if is_same else gzip.compress(patched.content, 4, mtime=0))
