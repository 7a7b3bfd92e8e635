"""Numbers rounded for reading."""

import math
import re
from collections.abc import Iterable, Sequence

DECIMAL = re.compile(r"\s*[-+]?\d*([.,])(\d+)\s*")
LONGEST_UNROUNDED = 5  # significant digits: so few were typed by someone who meant them


def for_reading(text: str, number: float | None, percentiles: Sequence[float | None]) -> str:
    """Four digits of the column's spread, so that a column has one number of decimals. Never a false 0."""
    match = DECIMAL.fullmatch(text)
    if not (match and number) or len(re.sub(r"\D", "", text).lstrip("0")) <= LONGEST_UNROUNDED:
        return text
    mark, decimals = match.groups()
    if not math.isclose(float(text.replace(",", ".")), number):  # the mark separates thousands
        return text
    known = [percentile for percentile in percentiles if percentile is not None]
    spread = (known[75] - known[25] or known[100] - known[0]) if len(known) == 101 else 0
    kept = max(0, 3 - _magnitude(spread or number), 1 - _magnitude(number))
    return f"{number:.{kept}f}".replace(".", mark) if kept < len(decimals) else text


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number)))


def finite(numbers: Iterable[float | None]) -> list[float | None]:
    """JSON has no NaN or infinity."""
    return [float(number) if number is not None and math.isfinite(number) else None for number in numbers]
