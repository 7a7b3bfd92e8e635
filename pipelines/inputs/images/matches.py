"""Which file of a zip belongs to which id. A file that could belong to another row is left out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

DATE = re.compile(
    r"(?<!\d)((19|20)\d\d[-_. ][01]?\d[-_. ][0-3]?\d|[0-3]?\d[-_. ][0-3]?\d[-_. ](19|20)\d\d"
    r"|[0-3]\d([-_. ])[0-3]\d\4\d\d|[0-3]?\d[-_. ]{1,2}[^\W\d_]{3,9}[-_. ](19|20)\d\d(?![-_.]\d))(?!\d)"
)
SEPARATOR = re.compile(r"[ _-]|$")
NEARLY_ALL = 0.8
FEW_FOLDERS = 3  # such as front, side and back


@dataclass(frozen=True)
class Matches:
    ids: dict[str, str]  # by file
    doubts: dict[str, str]  # why a file is ambiguous


@dataclass(frozen=True)
class _File:
    name: str
    folder: PurePosixPath  # the innermost one that is named after an id, if any is
    by_folder: str | None
    by_name: str | None
    later: tuple[str, ...]  # the other ids and numbers in its name
    starts_with_date: bool


def comparable(text: str) -> str:
    """macOS writes the ü of a file name as two characters."""
    return unicodedata.normalize("NFC", text.strip())


def is_clutter(name: str) -> bool:
    path = _path(name)
    return "__MACOSX" in path.parts or path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")


def viewing_order(name: str) -> list[str | int]:
    """Slice 2 comes before slice 10, and 17.png before 17_side.png."""
    parts = re.split(r"(\d{1,18})", str(_path(name).with_suffix("")).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def match_files(names: Iterable[str], ids: Collection[str]) -> Matches:
    """By name (17.png, 17_side.png) or by folder (17/side.png)."""
    files = [_read_name(name, ids) for name in names]
    layout, matches = _Layout(files, ids), Matches({}, {})
    for file in files:
        if file.by_folder and layout.goes_by_folder(file):
            matches.ids[file.name] = file.by_folder
        elif doubt := layout.doubt(file):
            matches.doubts[file.name] = doubt
        elif file.by_name:
            matches.ids[file.name] = file.by_name
    return matches


class _Layout:
    """What the other files say about a number that could be an id, a view or a class."""

    def __init__(self, files: list[_File], ids: Collection[str]) -> None:
        self.ids = ids
        self.names_in: dict[PurePosixPath, set[str]] = defaultdict(set)
        self.folders_of: dict[str, set[PurePosixPath]] = defaultdict(set)
        self.later_of: dict[str, set[str]] = defaultdict(set)
        for file in files:
            if file.by_name:
                self.names_in[file.folder].add(file.by_name)
                self.folders_of[file.by_name].add(file.folder)
                self.later_of[file.by_name].update(file.later[:1])
        self.has_one_folder = len({file.folder for file in files}) == 1
        self.numbered = {folder for folder, names in self.names_in.items() if _count_up(names)}
        self.disputed = {f.folder for f in files if f.by_folder and f.by_name not in (None, f.by_folder)}
        inside = {name for folder in self.disputed for name in self.names_in[folder]}
        # Views and classes are few, and ids many.
        self.names_are_views = len(self.disputed) > len(inside)
        self.folders_are_classes = len(inside) > 4 * len(self.disputed) and 3 * len(inside) > len(ids)
        later = [numbers for numbers in self.later_of.values() if numbers]
        self.later_are_views = len(later) > 2 * len(set().union(*later))

    def goes_by_folder(self, file: _File) -> bool:
        return file.folder not in self.disputed or self.names_are_views or file.by_name == file.by_folder

    def doubt(self, file: _File) -> str:
        if file.starts_with_date:
            return "starts with a date, not with an id"
        if file.by_name is None:
            return (
                f"lies among other ids' files in the folder of id {file.by_folder}" if file.by_folder else ""
            )
        is_view = file.folder in self.numbered or len(self.folders_of[file.by_name]) > 1
        if file.by_folder and (is_view or not self.folders_are_classes):
            return f"could belong to id {file.by_name} or to id {file.by_folder}"
        if is_view and file.by_name.isdecimal() and self._may_be_of_one_row(file):
            return f"could belong to id {file.by_name} or be a view of “{file.folder.name}”, which is no id"
        other = next((word for word in file.later[:1] if word in self.ids and word != file.by_name), None)
        if other and not (self.later_are_views or self._counts_views(self.later_of[file.by_name])):
            return f"could belong to id {file.by_name} or to id {other}"
        return ""

    def _counts_views(self, numbers: set[str]) -> bool:
        """In 1_1.png to 1_40.png, for a table of 40 rows, it is rather the 1 that counts a visit."""
        fits_the_ids = len(numbers) >= NEARLY_ALL * len(self.ids) > len(self.later_of)
        return _count_up(numbers, latest_start=2) and not fits_the_ids

    def _may_be_of_one_row(self, file: _File) -> bool:
        if not file.folder.name or len(self.names_in[file.folder]) >= NEARLY_ALL * len(self.ids):
            return False
        if self.has_one_folder:
            return file.folder.name.isdecimal()
        has_number = any(character.isdigit() for character in str(file.folder))
        return has_number or (file.folder in self.numbered and len(self.numbered) > FEW_FOLDERS)


def _read_name(name: str, ids: Collection[str]) -> _File:
    path = _path(name)
    folder = next((parent for parent in path.parents if parent.name and parent.name in ids), None)
    ends = [separator.start() for separator in SEPARATOR.finditer(path.stem)]
    leading = next((path.stem[:end] for end in reversed(ends) if path.stem[:end] in ids), None)
    date = DATE.match(path.stem)
    in_date = bool(leading and date and len(leading) < date.end())
    rest = DATE.sub(" ", path.stem[len(leading or path.stem) :])
    later = tuple(word for word in re.split(r"[ _()-]+", rest) if word in ids or word.isdecimal())
    by_name = None if in_date else leading
    return _File(name, folder or path.parent, folder.name if folder else None, by_name, later, in_date)


def _count_up(names: Collection[str], latest_start: int = 1) -> bool:
    """Whether these are 1, 2, 3 and so on, as views and slices are numbered."""
    if not names or not all(name.isdecimal() and len(name) < 9 for name in names):
        return False
    numbers = set(map(int, names))
    return min(numbers) <= latest_start and max(numbers) - min(numbers) == len(numbers) - 1


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(comparable(name).replace("\\", "/"))
