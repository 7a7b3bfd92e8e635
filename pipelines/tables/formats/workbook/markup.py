"""Find rows and cells in a sheet's XML. A parser would be ten times slower, and rewrite every tag."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from xlsxwriter.utility import xl_cell_to_rowcol

from pipelines.tables.formats.changes import NotPatchableError

Place = tuple[int, int]  # row and column, from 0
ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d+)""")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
UNWRITABLE = "[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]"


def escaped(text: str) -> str:
    """Excel writes what XML cannot hold as `_x0001_`, so text that looks like that needs it too."""
    return re.sub(
        f"{UNWRITABLE}|_(?=x[0-9a-fA-F]{{4}}_)",
        lambda odd: ENTITIES.get(odd[0], f"_x{ord(odd[0]):04X}_"),
        text,
    )


@dataclass(frozen=True)
class Element:
    start: int
    stop: int
    attributes: bytes
    inner: bytes

    def get(self, name: str) -> str:
        found = re.search(rb"""\s%s\s*=\s*["']([^"']*)""" % name.encode(), self.attributes)
        return found[1].decode() if found else ""

    def without(self, *names: str) -> bytes:
        return re.sub(rb"""\s(%s)\s*=\s*["'][^"']*["']""" % "|".join(names).encode(), b"", self.attributes)


class Sheet:
    def __init__(self, xml: bytes) -> None:
        if not (found := re.search(rb"<([\w.-]+:)?sheetData[\s>]", xml)):
            raise NotPatchableError
        self.xml, self.prefix = xml, found[1] or b""

    def tag(self, name: bytes, inner: bytes, attributes: bytes = b"") -> bytes:
        return b"<%s%s>%s</%s>" % (self.prefix + name, attributes, inner, self.prefix + name)

    def elements(self, name: bytes, xml: bytes, start: int = 0, stop: int | None = None) -> Iterator[Element]:
        name = re.escape(self.prefix + name)
        pattern = re.compile(rb"(?s)<%s((?:\s[^>]*?)?)(?:/>|>(.*?)</%s\s*>)" % (name, name))
        for found in pattern.finditer(xml, start, len(xml) if stop is None else stop):
            yield Element(*found.span(), found[1], found[2] or b"")

    def child(self, cell: Element, name: bytes) -> Element | None:
        return next(self.elements(name, cell.inner), None)

    def cells(self, rows: Collection[int] | None = None) -> Iterator[tuple[Place, Element]]:
        """Of these rows, or of all. A row or cell that does not give its place follows the one before."""
        row, last = -1, None if rows is None else max(rows)
        for found in re.finditer(rb"<%srow(?=[\s/>])[^>]*>" % re.escape(self.prefix), self.xml):
            number = ROW_NUMBER.search(found[0])
            row, column = int(number[1]) - 1 if number else row + 1, -1
            if (rows is None or row in rows) and not found[0].endswith(b"/>"):
                end = self.xml.index(b"</%srow" % self.prefix, found.end())
                for cell in self.elements(b"c", self.xml, found.end(), end):
                    column = xl_cell_to_rowcol(name)[1] if (name := cell.get("r")) else column + 1
                    yield (row, column), cell
            if row == last:
                return
