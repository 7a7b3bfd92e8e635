"""HTML tables as Word tables that fit the page. Paper cannot scroll, so a wide one is cut into several."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from docx.document import Document
from docx.oxml import OxmlElement
from docx.shared import Emu, Pt
from docx.text.paragraph import Paragraph
from lxml.html import HtmlElement

from labelaudit.audits.results.word_styles import CELL_PADDING, TABLE_POINTS, TABLE_STYLE, TEXT_WIDTH, styled

CHARACTER = Pt(0.56 * TABLE_POINTS)  # as wide as a digit
NARROW, WIDE = re.compile(r"[ \xa0.,:;()fijlt]"), re.compile(r"[mw%A-Z\u2e80-\uffff]")
LONGEST_WORD, LONGEST_LINE = 20, 90  # characters; longer ones may be broken
MOST_ROWS_ON_ONE_PAGE = 20

Fill = Callable[[HtmlElement, Paragraph, int], None]


@dataclass(frozen=True)
class Column:
    cells: tuple[HtmlElement, ...]  # the heading first
    least: int  # the width at which no word is broken
    most: int  # the width at which no line is

    @classmethod
    def of(cls, cells: tuple[HtmlElement, ...]) -> "Column":
        texts = [cell.text_content().strip() for cell in cells]
        words = max(_length(word) for text in texts for word in re.split(r"[ \t\r\n]", text))
        least = LONGEST_WORD if any(cell.xpath(".//img") for cell in cells) else min(words + 1, LONGEST_WORD)
        most = max(least, min(max(map(_length, texts[1:]), default=0) + 1, LONGEST_LINE))
        return cls(cells, *(int(count * CHARACTER) + 2 * CELL_PADDING for count in (least, most)))

    @property
    def names_rows(self) -> bool:
        return any(re.match(r"[^\W\d]", cell.text_content()) for cell in self.cells[1:])


def add_tables(document: Document, table: HtmlElement, fill: Fill, *, has_note: bool) -> None:
    columns = [Column.of(cells) for cells in zip(*table.iter("tr"), strict=True)]
    for number, part in enumerate(_parts(columns)):
        if number:
            styled(document.add_paragraph("Continued"), "Note").paragraph_format.keep_with_next = True
        _add_table(document, part, fill, has_note)


def _length(text: str) -> float:
    """In the width of a digit."""
    return len(text) - 0.45 * len(NARROW.findall(text)) + 0.5 * len(WIDE.findall(text))


def _parts(columns: list[Column]) -> Iterator[list[Column]]:
    """Each part repeats the columns that name the rows."""
    stub = columns[: 2 if columns[1:] and columns[1].names_rows else 1]
    part = list(stub)
    for column in columns[len(stub) :]:
        if len(part) > len(stub) and sum(each.least for each in part) + column.least > TEXT_WIDTH:
            yield part
            part = list(stub)
        part.append(column)
    yield part


def _widths(columns: list[Column]) -> list[int]:
    """Room to spare goes first to the columns that need least to stay on one line, and then to all."""
    widths = [column.least for column in columns]
    wanting = sorted(range(len(columns)), key=lambda at: columns[at].most - columns[at].least)
    for served, at in enumerate(wanting):
        share = max(TEXT_WIDTH - sum(widths), 0) // (len(columns) - served)
        widths[at] = min(columns[at].most, widths[at] + share)
    return [width * TEXT_WIDTH // sum(widths) for width in widths]


def _add_table(document: Document, columns: list[Column], fill: Fill, has_note: bool) -> None:
    count, widths = len(columns[0].cells), _widths(columns)
    table = document.add_table(count, len(columns), TABLE_STYLE)
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Emu(width)
    for number, row in enumerate(table.rows):
        settings = row._tr.get_or_add_trPr()
        if all(len(column.cells[number].text_content()) < 10 * LONGEST_LINE for column in columns):
            settings.append(OxmlElement("w:cantSplit"))
        if number == 0:
            settings.append(OxmlElement("w:tblHeader"))
        stays_with_next = has_note if number == count - 1 else number == 0 or count <= MOST_ROWS_ON_ONE_PAGE
        for cell, column, width in zip(row.cells, columns, widths, strict=True):
            cell.width, paragraph = Emu(width), styled(cell.paragraphs[0], "Table Text")
            paragraph.paragraph_format.keep_with_next = stays_with_next or None
            fill(column.cells[number], paragraph, width - 2 * CELL_PADDING)
