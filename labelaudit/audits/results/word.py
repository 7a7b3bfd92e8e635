"""The report as a Word file. It is a conversion of the HTML report, so that the two cannot differ."""

import base64
import io
import re
from collections import Counter

import lxml.html
from docx.shared import Emu, Inches
from docx.text.paragraph import Paragraph
from lxml.html import HtmlElement
from PIL import Image

from labelaudit.audits.models import Run
from labelaudit.audits.results.actions import WORD_REPORT
from labelaudit.audits.results.report import render_report
from labelaudit.audits.results.word_styles import TEXT_HEIGHT, TEXT_WIDTH, add_field, new_document, styled
from labelaudit.audits.results.word_tables import add_tables
from labelaudit.jobs.queue import Outcome
from pipelines.charts import NOT_IN_XML, PRINT_DPI, to_png
from pipelines.progress import Progress, silent

CHART_SCALE = 0.85  # brings a chart's type to the size of the tables'
EXAMPLE_IMAGE_DPI, EXAMPLE_IMAGE_HEIGHT = 96, Inches(3)
# Word breaks a line after a hyphen, which would leave a negative number looking positive.
MINUS = re.compile(r"(?<![^\s(])-(?=\d)")
CSV = re.compile(r"\b[Tt]he CSV\b")
MARKS = {"strong": "bold", "th": "bold", "em": "italic", "s": "strike"}


def store_word_report(progress: Progress, *, analysis_id: int) -> Outcome:
    return Outcome({WORD_REPORT: to_word(render_report(Run.objects.get(analyses=analysis_id)), progress)})


def to_word(html: str, progress: Progress = silent) -> bytes:
    page = lxml.html.fromstring(NOT_IN_XML.sub(" ", html), parser=lxml.html.HTMLParser(huge_tree=True))
    for caption in page.xpath("//*[self::p or self::figcaption][.//a[@download]]"):  # the link is dropped
        caption.text = CSV.sub(r"\g<0> in the HTML report", caption.text or "")
    for only_on_screen in page.find_class("no-print"):
        only_on_screen.drop_tree()
    writer, parts = Writer(_text(page.find(".//title"))), page.find(".//main")
    for done, part in enumerate(parts):
        progress(done / len(parts), "Setting the text and drawing the figures")
        writer.block(part)
    content = io.BytesIO()
    writer.document.save(content)
    return content.getvalue()


class Writer:
    def __init__(self, title: str) -> None:
        self.document = new_document(title)
        self.numbers: Counter[str] = Counter()
        self.in_chapter = False

    def block(self, element: HtmlElement, style: str = "Normal") -> None:
        """`style` is that of plain paragraphs here."""
        match element.tag:
            case "h1":
                self.paragraph(element, "Title")
            case "h2":
                is_chapter = "chapter" in element.classes
                self.in_chapter |= is_chapter
                self.paragraph(element, "Heading 2" if self.in_chapter and not is_chapter else "Heading 1")
            case "h3" if style == "Instructions":
                self.paragraph(element, "Heading 2")
            case "h3":
                self.caption(element, "Figure" if element.getnext().tag == "figure" else "Table")
            case "p" | "figcaption" | "pre":
                if _text(element) or len(element):
                    is_note = "help" in element.classes or element.tag == "figcaption"
                    self.paragraph(element, "Note" if is_note else style)
            case "img":
                self.picture(element, self.start("Figure"), TEXT_WIDTH)
            case "ul" | "ol":
                self.items(element)
            case "table":
                add_tables(self.document, element, self.inline, has_note=style != "Instructions")
            case _:
                own = {"instructions": "Instructions", "references": "Bibliography"}
                style = next((own[name] for name in element.classes if name in own), style)
                for child in element:
                    self.block(child, style)

    def start(self, style: str, text: str = "") -> Paragraph:
        return styled(self.document.add_paragraph(text), style)

    def paragraph(self, element: HtmlElement, style: str) -> None:
        self.inline(element, self.start(style), TEXT_WIDTH)

    def caption(self, title: HtmlElement, kind: str) -> None:
        """Numbered by a field, so that Word renumbers it when it is pasted into a manuscript."""
        self.numbers[kind] += 1
        paragraph = self.start("Caption", f"{kind} ")
        add_field(paragraph, rf"SEQ {kind} \* ARABIC", str(self.numbers[kind]))
        paragraph.add_run(f". {_text(title)}")

    def items(self, listing: HtmlElement, level: int = 1) -> None:
        """Numbers are written as typed: grades 0, 2 and 4 must not turn into 1, 2 and 3."""
        depth = f" {min(level, 3)}" * (level > 1)
        for item in listing:
            if listing.tag == "ol":
                paragraph = self.start(f"List{depth}", f"{item.get('value')}.\t")
            else:
                paragraph = self.start(f"List Bullet{depth}")
            inner = item.xpath("ul | ol")
            for each in inner:
                each.drop_tree()
            self.inline(item, paragraph, TEXT_WIDTH - Inches(0.25 * level))
            for each in inner:
                self.items(each, level + 1)

    def inline(self, element: HtmlElement, paragraph: Paragraph, width: int) -> None:
        keeps_lines = element.tag == "pre" or "prose" in element.classes
        for link in element.xpath(".//a[@href]"):  # paper has no links
            if link.get("href") != _text(link):
                link.tail = f" ({link.get('href')}){link.tail or ''}"
        pieces = element.xpath(".//text() | .//br | .//img | ./p[position() > 1]")
        at_start = True
        for piece in pieces:
            if not isinstance(piece, HtmlElement):
                text = piece if keeps_lines else re.sub(r"[ \t\r\n]+", " ", piece)
                text = MINUS.sub("\N{MINUS SIGN}", text.lstrip(" ") if at_start else text)
                at_start &= not text
                run = paragraph.add_run(text.rstrip(" \n") if piece is pieces[-1] else text)
                holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
                for tag in {each.tag for each in (holder, *holder.iterancestors())} & MARKS.keys():
                    setattr(run.font, MARKS[tag], True)
            elif piece.tag == "img":
                self.picture(piece, paragraph, width)
            else:
                paragraph.add_run().add_break()
                at_start = True

    def picture(self, image: HtmlElement, paragraph: Paragraph, width: int) -> None:
        """At its own size, or smaller if it would not fit."""
        kind, _, encoded = image.get("src").partition(";base64,")
        content, dpi, height = base64.b64decode(encoded), PRINT_DPI / CHART_SCALE, TEXT_HEIGHT * 0.8
        if kind.endswith("svg+xml"):
            file = io.BytesIO(to_png(content.decode()))
        else:
            file, dpi, height = io.BytesIO(), EXAMPLE_IMAGE_DPI, EXAMPLE_IMAGE_HEIGHT
            Image.open(io.BytesIO(content)).save(file, "PNG")  # Word does not read WebP
        across, down = Image.open(file).size
        shown_width = min(Inches(across / dpi), width, height * across / down)
        shape = paragraph.add_run().add_picture(file, Emu(int(shown_width)))
        shape._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice indents it
        shape._inline.docPr.set("descr", image.get("alt", ""))


def _text(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
