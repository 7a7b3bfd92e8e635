"""Which of the lines above the data hold the column names."""

import re
from collections import Counter

SENTENCE = re.compile(r"[?\uff1f\u061f]\s*$|(\S+\s+){3}\S")
MARKUP = re.compile(r'\s*\{".*\}\s*$')  # such as the third line of a Qualtrics export
NEARLY_AS_MANY = 0.7


def name_count(row: list[str]) -> int:
    return len({cell.strip() for cell in row if not MARKUP.match(cell)} - {""})


def choose_header(rows: dict[int, list[str]]) -> int:
    """The row with the most different names, unless that describes the short names above it."""
    best = max(rows, key=lambda position: name_count(rows[position]))
    above, names = rows.get(best - 1, [""]), name_count(rows[best])
    is_prose = 2 * sum(bool(SENTENCE.search(cell)) for cell in rows[best]) >= names
    is_description = any(map(MARKUP.match, rows.get(best + 1, []))) or (
        is_prose and name_count(above) >= NEARLY_AS_MANY * names
    )
    return best - 1 if is_description and all(map(str.strip, above)) else best


def numbers_groups(header: list[str], row: list[str]) -> bool:
    """Whether `row` is 1 and 2 under `Jump`, with nothing under the names that head a single column."""
    gaps = [not name.strip() for name in header]
    spanned = [gap or next_gap for gap, next_gap in zip(gaps, [*gaps[1:], False], strict=True)]
    return not (gaps[0] or all(spanned)) and spanned == [bool(cell.strip()) for cell in row]


def joined_names(upper: list[str], lower: list[str], header: list[str], used: list[int]) -> list[str] | None:
    """`Left` over `angle` and `depth` gives `Left angle` and `Left depth`. `header` is one of the two rows.

    None unless each column then has a name of its own, which `header` does not give it.
    """
    upper, lower = ([cell.strip() for cell in row] for row in (upper, lower))
    groups, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        groups.append(group := below and (above or group))  # a gap in the lower row ends a group
    members, repeats = Counter(filter(None, groups)), Counter(lower)
    # A cell merged downwards shows that the two rows are one header. Otherwise only repeats need their group.
    is_merged = any(upper[position] and not lower[position] for position in used)
    if not is_merged and all(repeats[below] == 1 for below in lower if below):
        return None
    names = [
        f"{group} {below}"
        if members[group] > 1 and (is_merged or repeats[below] > 1)
        else own.strip() or above or below
        for group, above, below, own in zip(groups, upper, lower, header, strict=True)
    ]
    spans = max(members.values(), default=0) > 1
    return names if spans and name_count(header) < name_count(names) == sum(map(bool, names)) else None
