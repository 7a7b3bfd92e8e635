"""What an item stores of its subject's visits."""

from collections.abc import Sequence
from typing import Any

from surveys.numerals import finite, for_reading
from surveys.records import Column, Visits


def stored_visits(columns: Sequence[Column], visits: Visits | None) -> dict[str, Any] | None:
    """As `Item.visits` holds them: a line of rounded texts for each column."""
    if visits is None:
        return None
    known = list(map(finite, visits.numbers))
    lines = [
        [
            for_reading(values[place].replace("\0", ""), numbers[place], column.percentiles)
            for values, numbers in zip(visits.values, known, strict=True)
        ]
        for place, column in enumerate(columns)
    ]
    return {"lines": lines, "first": visits.first, "rated": visits.rated, "total": visits.total}
