"""Recognise the columns that a traced export has put beside a label, also if a program has renamed them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

AS_WRITTEN = re.compile(
    r"(.+) \((given|source|sent as|votes|consensus|fingerprint|after round \d+)\)(?: \(\d+\))?", re.IGNORECASE
)
# R makes `y..sent.as.` of `y (sent as)`, others `y_sent_as` or `ysentas`, and all number a second one.
RENAMED = re.compile(r"(.+?)(given|source|sentas|votes|consensus|fingerprint|afterround)\d*")


def letters(name: str) -> str:
    """What is left of a name in any program."""
    return re.sub(r"[\W_]+", "", name.casefold())


def trace_names(names: Sequence[str]) -> frozenset[str]:
    return _trace_names(tuple(names))


@lru_cache(maxsize=4)  # it is asked for each column of a wide table
def _trace_names(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for _, columns in _traces(names) for _, name in columns)


def trace_of(label: str, names: Sequence[str]) -> dict[str, str]:
    """This label's, by the `letters` of what they hold. Those of a renamed label still follow it."""
    traces, known = list(_traces(names)), set(map(letters, names))
    after = names[names.index(label) + 1 :][:1] if label in names else ()
    own = [columns for stem, columns in traces if stem == label]
    own += [columns for stem, columns in traces if letters(stem) == letters(label) and stem not in names]
    own += [columns for stem, columns in traces if letters(stem) not in known and columns[0][1] in after]
    return dict(reversed(own[0])) if own else {}


def _traces(names: Sequence[str]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each label's name with its keys and columns. A lone `Dose (given)` or `pain_source` is the user's."""
    written, renamed, known = defaultdict(list), defaultdict(list), {letters(name): name for name in names}
    for name in names:
        if found := AS_WRITTEN.fullmatch(name):
            written[found[1]].append((letters(found[2]), name))
        elif found := RENAMED.fullmatch(letters(name)):
            renamed[found[1]].append((found[2], name))
    for stem, columns in written.items():
        if len(columns) > 1 or letters(stem) in known:
            yield stem, columns
    for stem, columns in renamed.items():
        keys = {key for key, _ in columns}
        if len(keys) > 1 and keys & {"sentas", "votes", "fingerprint"}:
            yield known.get(stem, stem), columns
