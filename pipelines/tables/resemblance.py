"""How much a row resembles the rest of its file."""

import re
from collections import Counter
from statistics import median

import pyarrow as pa

from pipelines.tables.columns import FEW_CODES
from pipelines.tables.headings import name_count
from pipelines.tables.numerals import MISSING_MARKS, read_numerals

MARKS = frozenset(MISSING_MARKS)
HEADING_ROWS = 3
PROSE = re.compile(r"\S\s+\S|:$|^[#*]|^\W+$")


class Resemblance:
    """Learns from sample rows which columns hold numbers and which repeat a few categories."""

    def __init__(self, sample: list[list[str]]) -> None:
        rows = _without_repeated_headers([tuple(_keys(row)) for row in sample])
        self._is_number: dict[str, bool] = {}
        self._learn([cell for row in rows for cell in row])
        self.typical_fill = median(sum(map(bool, row)) for row in rows)
        self.numeric: list[int] = []
        self.categories: dict[int, set[str]] = {}
        self.codes: dict[int, set[str]] = {}  # numeric columns with a few values, such as 0 and 1
        self.usual: list[int] = []
        self.prose: set[int] = set()
        for position, cells in enumerate(zip(*rows, strict=True)):
            if 2 * sum(map(bool, cells)) >= len(rows):
                self.usual.append(position)
            values = [cell for cell in cells if cell not in MARKS]
            words = Counter(cell for cell in values if not self._is_number[cell])
            # A name that a second header line repeats is no category.
            below = set(cells[HEADING_ROWS:] if len(rows) > 3 * HEADING_ROWS else cells)
            recurring = {cell: n for cell, n in Counter(values).items() if n > 1 and cell in below}
            is_repetitive = 2 * sum(recurring.values()) > len(values)
            is_numeric = bool(values) and 2 * words.total() <= len(values)
            if is_numeric and not (is_repetitive and max(words.values(), default=0) > 2):
                self.numeric.append(position)
                if is_repetitive and len(recurring) <= FEW_CODES:
                    self.codes[position] = set(recurring)
            elif is_repetitive:
                self.categories[position] = set(recurring)
            if 2 * sum(bool(PROSE.search(cell)) for cell in values) > len(values):
                self.prose.add(position)

    def is_data(self, row: list[str]) -> bool:
        numbers, words = self._numbers_and_words(row)
        known, unknown = self._known_and_unknown(row)
        return numbers + known > words + unknown

    def is_heading(self, row: list[str]) -> bool:
        """Words or dashes where numbers or categories belong, and no category that data rows have."""
        numbers, words = self._numbers_and_words(row)
        only_dashes = set(_keys(row)) - {""} == {"-"}
        known, unknown = self._known_and_unknown(row)
        return (words > 2 * numbers or only_dashes or (unknown > 1 and not numbers)) and not known

    def could_be_names(self, row: list[str]) -> bool:
        """All different, with at least one word that is out of place and none that is in place."""
        keys = _keys(row)
        out_of_place = self._numbers_and_words(row)[1] + self._known_and_unknown(row)[1]
        in_place = any(
            keys[i] in known and not self._is_number[keys[i]] for i, known in self.categories.items()
        )
        return out_of_place > 0 and not in_place and name_count(row) == sum(map(bool, keys))

    def has_known_codes(self, row: list[str]) -> bool:
        """True of a data row, but hardly of a sum or a mean."""
        return bool(self.codes) and all(
            row[position].strip() in known for position, known in self.codes.items()
        )

    def is_note(self, row: list[str]) -> bool:
        """One cell of prose. An id alone is a data row whose values are missing."""
        filled = [(position, cell) for position, cell in enumerate(_keys(row)) if cell]
        if len(filled) != 1 or len(self.usual) < 2 or self.has_known_category(row):
            return False
        position, cell = filled[0]
        if position in self.numeric:
            return self.is_heading(row)
        return position not in self.prose and cell not in MARKS and bool(PROSE.search(cell))

    def is_wide(self, row: list[str]) -> bool:
        return sum(bool(row[position].strip()) for position in self.usual) > len(self.usual) / 2

    def is_sparse(self, row: list[str]) -> bool:
        return 2 * sum(map(bool, _keys(row))) <= self.typical_fill

    def has_gap(self, row: list[str]) -> bool:
        return not all(row[position].strip() for position in self.usual)

    def has_known_category(self, row: list[str]) -> bool:
        return self._known_and_unknown(row)[0] > 0

    def _numbers_and_words(self, row: list[str]) -> tuple[int, int]:
        cells = [cell for cell in _keys([row[position] for position in self.numeric]) if cell not in MARKS]
        self._learn(cells)
        numbers = sum(self._is_number[cell] for cell in cells)
        return numbers, len(cells) - numbers

    def _known_and_unknown(self, row: list[str]) -> tuple[int, int]:
        keys = _keys(row)
        known = [keys[i] in values for i, values in self.categories.items() if keys[i] not in MARKS]
        return sum(known), len(known) - sum(known)

    def _learn(self, cells: list[str]) -> None:
        if new := list(set(cells).difference(self._is_number)):
            self._is_number.update(zip(new, read_numerals(pa.array(new)).valid.tolist(), strict=True))


def _without_repeated_headers(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A row that shares no cell with other rows counts once, or its names would pass for categories."""
    kept = []
    counts = Counter(rows)
    for row, count in counts.items():
        filled = [position for position, cell in enumerate(row) if cell] if count > 1 else []
        alone = len(filled) > 1 and not any(
            other[i] == row[i] for other in counts if other is not row for i in filled
        )
        kept += [row] * (1 if alone else count)
    return kept


def _keys(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]
