"""Fingerprint what experts saw of some rows, and check it against another table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias
from zipfile import ZipFile

import numpy as np

from pipelines.inputs.images.pixels import read_pixels
from pipelines.inputs.images.summary import Picture
from pipelines.roles.data import read_groups
from pipelines.roles.trace_names import letters
from pipelines.tables.table import Table
from pipelines.versions.cells import digest, row_digests
from pipelines.versions.matching import same_column
from pipelines.versions.record import Fate, Seen

ImageDigest: TypeAlias = Callable[[int], str]  # of a row's images, with spaces between; empty if it has none


def fingerprints(
    table: Table,
    columns: Sequence[str],
    rows: Sequence[int],
    images: Mapping[int, str] | None = None,
    subject: str = "",
    visits: Mapping[int, Sequence[int]] | None = None,
) -> dict[int, Seen]:
    """`visits` has the other rows of its `subject` that were shown with a row."""
    names, images, visits = tuple(columns), images or {}, visits or {}
    needed = list({*rows, *(other for row in rows for other in visits.get(row, ()))})
    digests = dict(zip(needed, row_digests(table, names, np.array(needed, int)), strict=True))
    others = {row: tuple(digests[other] for other in visits.get(row, ())) for row in rows}
    return {
        row: Seen(names, digests[row], images.get(row, ""), subject if others[row] else "", others[row])
        for row in rows
    }


def image_digests(archive: ZipFile, pictures: Sequence[Sequence[Picture]]) -> ImageDigest:
    """Of the pixels, so that a file's name and header do not count. `pictures` has those of each row."""
    return cache(
        lambda row: " ".join(digest(read_pixels(archive.read(one.name)).tobytes()) for one in pictures[row])
    )


def seen_column(name: str, table: Table) -> str | None:
    """Also where a program has replaced the name's punctuation. The digests show if it is another column."""
    if found := same_column(name, table):
        return found
    alike = [there for there in table.names if letters(there) == letters(name)]
    return alike[0] if len(alike) == 1 else None


def missing_columns(table: Table, seen: Seen) -> list[str]:
    names = [*seen.columns, *filter(None, [seen.subject])]
    return [name for name in names if seen_column(name, table) is None]


def what_differs(
    table: Table, claims: Sequence[tuple[int, Seen]], images: ImageDigest | None
) -> list[Fate | None]:
    """For each row, why it is no longer what was seen. Without `images`, none are compared.

    Columns, images and visits that have been added since change nothing of what was seen.
    """
    alike = defaultdict(list)
    for place, (_, seen) in enumerate(claims):
        alike[seen.columns, seen.subject].append(place)
    fates: list[Fate | None] = [Fate.COLUMN] * len(claims)
    for (columns, subject), places in alike.items():
        if missing_columns(table, claims[places[0]][1]):
            continue
        names = [seen_column(name, table) or name for name in columns]
        rows = np.array([claims[place][0] for place in places])
        visits = _visits(table, names, seen_column(subject, table) or subject, rows) if subject else {}
        for place, cells in zip(places, row_digests(table, names, rows), strict=True):
            row, seen = claims[place]
            if cells != seen.cells:
                fates[place] = Fate.CELLS
            elif subject and Counter([cells, *seen.visits]) - visits[row]:
                fates[place] = Fate.VISITS
            elif seen.images and images and not set(seen.images.split()) <= set(images(row).split()):
                fates[place] = Fate.IMAGES
            else:
                fates[place] = None
    return fates


def _visits(table: Table, columns: Sequence[str], subject: str, rows: np.ndarray) -> dict[int, Counter[str]]:
    """For each of these rows, the digests of all its subject's."""
    subjects = read_groups(table, subject)
    kin = np.flatnonzero(np.isin(subjects, subjects[rows]))
    digests: dict[int, Counter[str]] = defaultdict(Counter)
    for owner, cells in zip(subjects[kin].tolist(), row_digests(table, columns, kin), strict=True):
        digests[owner][cells] += 1
    return {row: digests[subjects[row]] for row in rows.tolist()}
