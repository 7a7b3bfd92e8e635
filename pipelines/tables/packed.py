"""A table as bytes (Arrow with a JSON description), so that a workbook is parsed only once."""

import json
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from pipelines.tables.dictionary.record import Box, Dictionary, Display, Field
from pipelines.tables.grid import Origin
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import SkippedLine, Table


def pack_table(table: Table) -> bytes:
    about = {
        "header": table.header,
        "header_line": table.header_line,
        "skipped": [[skipped.line, skipped.reason, skipped.cells] for skipped in table.skipped],
        "origin": asdict(table.origin),
        "options": asdict(table.options),
        "decimal": table.decimal,
        "dictionary": asdict(table.dictionary),
    }
    cells = table.cells.add_column(0, "line", pa.array(table.lines))
    cells = cells.replace_schema_metadata({"table": json.dumps(about)})
    packed = pa.BufferOutputStream()
    with pa.ipc.new_stream(
        packed, cells.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
    ) as writer:
        writer.write_table(cells)
    return packed.getvalue().to_pybytes()


def unpack_table(packed: bytes) -> Table:
    cells = pa.ipc.open_stream(packed).read_all()
    about = json.loads(cells.schema.metadata[b"table"])
    return Table(
        cells=cells.remove_column(0),
        header=about["header"],
        header_line=about["header_line"],
        lines=cells.column(0).to_numpy(),
        skipped=[SkippedLine(*skipped) for skipped in about["skipped"]],
        origin=Origin(**about["origin"]),
        options=ReadOptions(**about["options"]),
        decimal=about["decimal"],
        dictionary=_dictionary(**about["dictionary"]) if "dictionary" in about else Dictionary(),
    )


def _dictionary(fields: Any, remarks: list[str]) -> Dictionary:
    for one in fields.values():
        one.update(display=Display(**one["display"]), box=one["box"] and Box(**one["box"]))
    return Dictionary({name: Field(**one) for name, one in fields.items()}, remarks)
