"""Split CSV, TSV and the like into a grid of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pipelines.errors import InputError
from pipelines.tables import formulas
from pipelines.tables.formats.catalogue import READABLE
from pipelines.tables.formats.characters import as_utf8
from pipelines.tables.grid import Grid, Origin, text_table
from pipelines.tables.limits import check_shape
from pipelines.tables.numerals import matches
from pipelines.tables.options import SEPARATORS, ReadOptions

SAMPLE_BYTES = 2**19
SAMPLE_ROWS = 200
BLOCK_BYTES = 2**22  # also the longest possible row
QUOTED_LINE = re.compile(r'"([^",;\t|]|"")*+[,;\t|]([^"]|"")*+"[,;]*')

csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))


def read(raw: bytes, options: ReadOptions) -> Grid:
    content, encoding = as_utf8(raw, options.encoding)
    _check_text(sample := _sample(content))
    separator, is_padded = find_dialect(content, options)
    line_count = _count_lines(content)
    check_shape(line_count - 1, 1)
    origin = Origin("text", encoding, separator.replace(" ", ","), "\r\n" if "\r\n" in sample else "\n")
    first_lines = [line for line in sample.splitlines()[:SAMPLE_ROWS] if line]
    if 2 * sum(bool(QUOTED_LINE.fullmatch(line.strip())) for line in first_lines) > len(first_lines):
        raise InputError(
            "Each whole line is in quotes, so the file has one column. Remove the quotes around the lines, "
            "or split them in Excel with “Text to Columns”."
        )
    width = _shape(sample, separator)[1]
    check_shape(line_count - 1, width)
    try:
        content = _without_padding(content, separator) if is_padded else content
        cells, ragged = _split(content, separator, width)
    except (pa.ArrowInvalid, csv.Error):
        _first_lines(content, separator)  # names the line if one cell is the cause
        raise InputError(f"A row is longer than the limit of {BLOCK_BYTES >> 20} MB.") from None
    one_line_each = len(cells) == line_count
    lines = (
        np.arange(1, line_count + 1, dtype=np.int32) if one_line_each else _first_lines(content, separator)
    )
    if b"'" in content:
        cells = pa.table([formulas.unescape(column) for column in cells.columns], cells.column_names)
        ragged = {at: formulas.unescape(pa.array(row, pa.string())).to_pylist() for at, row in ragged.items()}
    grid = Grid(cells, lines, origin, ragged)
    # Elsewhere a row that is one cell too long more likely has a decimal comma.
    return _with_row_names(grid) if separator in " \t" or sample.startswith('"') else grid


def find_dialect(content: bytes, options: ReadOptions) -> tuple[str, bool]:
    """The separator, and whether spaces after it are padding."""
    sample = _sample(content)
    separator = options.separator or _find_separator(sample)
    return separator, _is_padded(sample, separator)


def _with_row_names(grid: Grid) -> Grid:
    """R's `write.table` starts each row with a name of its own, and gives those names no heading."""
    header, rows, width = grid.ragged.get(0, []), grid.cells.slice(1), grid.cells.num_columns
    if not header or len(header) != width - 1 or not matches(rows.column(width - 1), r"\S").any():
        return grid
    names = rows.column(0).filter(pc.not_equal(rows.column(0), ""))
    if len(pc.unique(names)) < len(names):
        return grid
    cells = pa.concat_tables([text_table([["", *header]], width), rows])
    ragged = {position: row for position, row in grid.ragged.items() if position}
    return Grid(cells, grid.lines, replace(grid.origin, has_row_names=True), ragged)


def _sample(content: bytes) -> str:
    return content[:SAMPLE_BYTES].decode(errors="ignore")  # the cut may fall inside a character


def _check_text(sample: str) -> None:
    if not sample.strip():
        raise InputError("The file is empty.")
    is_markup = re.match(r"\s*(<[!?a-zA-Z][^,;\t]*>\s*<|%PDF)", sample)
    if is_markup or len(re.findall(r"[\x01-\x08]", sample[:1024])) > 2:
        raise InputError(f"The file is not a table. Save it as {READABLE}.")
    if sample.count("\0") > len(sample) / 4:
        raise InputError(
            "The file is not a table in plain text. If it is UTF-16, name that encoding.", "encoding"
        )


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _count_lines(content: bytes) -> int:
    def count(byte: str) -> int:  # NumPy compares many bytes at once; bytes.count takes five times as long
        blocks = np.array_split(np.frombuffer(content, np.uint8), len(content) // SAMPLE_BYTES + 1)
        return sum(int(np.count_nonzero(block == ord(byte))) for block in blocks)

    ends = count("\n")
    if b"\r" in content:
        ends += count("\r") - content.count(b"\r\n")
    return ends + (not content.endswith((b"\n", b"\r")))


def _is_padded(sample: str, separator: str) -> bool:
    if separator == " " or f'{separator} "' not in sample:
        return separator == " "
    # In a sound file, a space and a quote after the separator are inside a quoted cell.
    return any(re.match(' +"', cell) for row in _rows(sample, separator, padded=False) for cell in row[1:])


def _rows(sample: str, separator: str, padded: bool) -> list[list[str]]:
    lines = (line for line in io.StringIO(sample, newline="") if line.strip())
    if separator == " ":
        lines = (line.strip() for line in lines)
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=padded), SAMPLE_ROWS))


def _shape(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows have the commonest width above one, and that width."""
    widths = Counter(len(row) for row in _rows(sample, separator, padded=True) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _find_separator(sample: str) -> str:
    if declared := re.match(r'"?sep=([ -~\t])"?[\r\n]', sample):
        return declared[1]
    if re.match(r'"[^"\r\n]*" "', sample):  # R's names, whose rows may hold decimal commas
        return " "
    # On a tie the comma loses, since it also occurs inside numbers.
    fits = {mark: _shape(sample, mark)[0] for mark in SEPARATORS.values() if mark != " "}
    best = max(fits, key=fits.__getitem__)
    return best if 2 * fits[best] >= _shape(sample, " ")[0] and fits[best] else " "


def _without_padding(content: bytes, separator: str) -> bytes:
    """Arrow does not see a quote that follows a space, as in `1, "a, b"`."""
    lines = (line.strip(" \r\n") + "\n" for line in _lines(content))
    rewritten = io.StringIO()
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    csv.writer(rewritten, delimiter=separator).writerows(rows)
    return rewritten.getvalue().encode()


def _split(content: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, list[str]]]:
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = next(csv.reader(io.StringIO(row.text, newline=""), delimiter=separator), [])
        return "skip"

    try:
        cells = _parse(content, separator, width, None)
    except pa.ArrowInvalid:
        cells = _parse(content, separator, width, set_aside)
    if ragged:
        set_apart = np.zeros(len(cells) + len(ragged), bool)
        set_apart[list(ragged)] = True
        cells = pa.concat_tables([cells, text_table(list(ragged.values()), width)])
        cells = cells.take(np.argsort(np.argsort(set_apart, kind="stable")))
    return cells, ragged


def _parse(
    content: bytes, separator: str, width: int, on_ragged: Callable[[pyarrow.csv.InvalidRow], str] | None
) -> pa.Table:
    names = [str(position) for position in range(width)]
    return pyarrow.csv.read_csv(
        pa.py_buffer(content),
        # Only the single-threaded reader numbers the ragged rows.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=on_ragged is None, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _first_lines(content: bytes, separator: str) -> np.ndarray:
    """Where each row starts when cells span lines. Strict, because a stray quote swallows whole rows."""
    reader = csv.reader(_lines(content), delimiter=separator, strict=True)
    starts = [1]
    try:
        for _ in reader:
            starts.append(reader.line_num + 1)
    except csv.Error as error:
        too_long = f"a cell longer than the limit of {BLOCK_BYTES >> 20} MB"
        cause = 'a quote (") that does not close with its cell'
        if "field limit" in str(error):
            cause = too_long if reader.line_num == starts[-1] else f"{cause}, or {too_long}"
        raise InputError(f"Line {starts[-1]} has {cause}. Mend or remove it.") from None
    return np.array(starts[:-1], np.int32)
