"""Which file of a zip belongs to which id."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from pipelines.errors import InputError


def comparable(text: str) -> str:
    """macOS writes the ü of a file name as two characters."""
    return unicodedata.normalize("NFC", text.strip())


def is_clutter(name: str) -> bool:
    path = _path(name)
    return "__MACOSX" in path.parts or path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")


def match_files(names: Iterable[str], ids: Collection[str]) -> dict[str, str]:
    """The id of each file that has one: by name (17.png, 17_side.png) or by folder (17/side.png)."""
    by_name, by_folder = {}, {}
    for name in names:
        path = _path(name)
        if found := _leading_id(path.stem, ids):
            by_name[name] = found
        if path.parent.name and path.parent.name in ids:
            by_folder[name] = path.parent.name
    conflict = next((name for name, found in by_name.items() if by_folder.get(name, found) != found), None)
    if conflict is None:
        return by_name | by_folder
    # 17/1.png is a numbered view of 17, or 1 filed under class 17. Views and classes are few, ids many.
    fewer, more = sorted([by_name, by_folder], key=lambda matches: len(set(matches.values())))
    if len(set(more.values())) <= 2 * len(set(fewer.values())):
        raise InputError(
            f"{conflict} could belong to id {by_name[conflict]} or to id {by_folder[conflict]}. "
            "Put the images in one folder and start each name with its id."
        )
    return more


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(comparable(name).replace("\\", "/"))


def _leading_id(stem: str, ids: Collection[str]) -> str | None:
    """The longest id that is the whole name or ends at a separator."""
    ends = [separator.start() for separator in re.finditer(r"[ _-]|$", stem)]
    return next((stem[:end] for end in reversed(ends) if stem[:end] in ids), None)
