"""Parquet. Its columns are compressed, so a patch writes the same Arrow table again."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipelines.errors import InputError
from pipelines.tables.formats.changes import Change, Patched
from pipelines.tables.formats.frame import read_frame
from pipelines.tables.grid import Grid, Origin
from pipelines.tables.limits import check_shape, check_unpacked_bytes
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import Table


def read(raw: bytes, options: ReadOptions) -> Grid:
    try:
        file = pq.ParquetFile(io.BytesIO(raw))
        _check_size(raw, file.metadata)
        frame = file.read().to_pandas(integer_object_nulls=True)  # as floats, long ids would lose digits
    except (pa.ArrowException, OSError):
        raise InputError("The Parquet file is damaged. Save it again.") from None
    return read_frame(frame, Origin("Parquet"))


def _chunks(about: pq.FileMetaData) -> list[pq.ColumnChunkMetaData]:
    groups = map(about.row_group, range(about.num_row_groups))
    return [group.column(position) for group in groups for position in range(about.num_columns)]


def _check_size(raw: bytes, about: pq.FileMetaData) -> None:
    """The file states a repeated value's size only once, so texts are measured before they are expanded."""
    check_shape(about.num_rows, about.num_columns)
    chunks = _chunks(about)
    check_unpacked_bytes(sum(chunk.total_uncompressed_size for chunk in chunks))
    check_unpacked_bytes(8 * sum(chunk.num_values for chunk in chunks))
    texts = {chunk.path_in_schema for chunk in chunks if "BYTE_ARRAY" in chunk.physical_type}
    deltas = {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    size, file = 0, pq.ParquetFile(io.BytesIO(raw), read_dictionary=list(texts - deltas))
    for batch in file.iter_batches(256 if texts & deltas else 65_536, columns=list(texts)) if texts else ():
        size += sum(map(_expanded_bytes, batch.columns))
        check_unpacked_bytes(size)


def _expanded_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.StructArray):
        return sum(map(_expanded_bytes, values.flatten()))
    return _expanded_bytes(values.values) if hasattr(values, "values") else values.nbytes


def patch(raw: bytes, table: Table, changes: Sequence[Change]) -> Patched:
    file, by_column = pq.ParquetFile(io.BytesIO(raw)), defaultdict(list)
    stored, notes = file.read(), []
    for change in changes:
        by_column[table.positions[change.column]].append(change)
    for at, own in by_column.items():
        name = table.header[at]  # which may occur twice, and pandas moves its index to the front
        position = stored.schema.get_all_field_indices(name)[table.header[:at].count(name)]
        values = stored[position].combine_chunks()
        try:
            values = _changed(values, own)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            values = _changed(values.cast(pa.string()), own)
            stored = _declared_as_text(stored, name)
            notes.append(f"Column {name!r} is now text, since its type cannot hold a new label.")
        stored = stored.set_column(position, stored.field(position).with_type(values.type), values)
    chunks, content = _chunks(file.metadata), io.BytesIO()
    pq.write_table(
        stored,
        content,
        row_group_size=file.metadata.row_group(0).num_rows or None,
        compression=chunks[0].compression.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW"),
        use_deprecated_int96_timestamps=any(chunk.physical_type == "INT96" for chunk in chunks),
    )
    return Patched(content.getvalue(), notes)


def _declared_as_text(stored: pa.Table, name: str) -> pa.Table:
    """pandas notes each column's type a second time, and cannot open a file in which the two differ."""
    if not (about := stored.schema.pandas_metadata):
        return stored
    for column in about["columns"]:
        if column.get("field_name") == name:
            column.update(pandas_type="unicode", numpy_type="object", metadata=None)
    return stored.replace_schema_metadata(stored.schema.metadata | {b"pandas": json.dumps(about)})


def _changed(values: pa.Array, changes: Sequence[Change]) -> pa.Array:
    """Each changed row takes the value of its model, or one that is appended for it."""
    lacking = list(dict.fromkeys(change.new for change in changes if change.model is None))
    sources = np.arange(len(values))
    for change in changes:
        sources[change.row] = (
            len(values) + lacking.index(change.new) if change.model is None else change.model
        )
    if lacking:
        new = pa.array(lacking)
        if isinstance(values, pa.DictionaryArray):
            new = new.cast(values.type.value_type).dictionary_encode()
        values = pa.concat_arrays([values, new.cast(values.type)])
    return values.take(sources)
