"""The page and the styles of the Word report. With styles, a journal's template can take over."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = Mm(210), Mm(297), Mm(22)
TEXT_WIDTH, TEXT_HEIGHT = PAGE_WIDTH - 2 * MARGIN, PAGE_HEIGHT - 2 * MARGIN
TABLE_STYLE, TABLE_POINTS, CELL_PADDING = "Report Table", 8.5, Pt(4)
FONT, INK = "Arial", RGBColor(0, 0, 0)
LONGEST_PROPERTY = 255
# In points: the size of the type, and the space before and after.
PARAGRAPHS = {
    "Normal": (10, 0, 7),
    "Title": (20, 0, 8),
    "Heading 1": (15, 20, 6),
    "Heading 2": (12, 14, 4),
    "Caption": (9.5, 10, 4),
    "Figure": (10, 0, 0),
    "Note": (8.5, 4, 10),
    "Table Text": (TABLE_POINTS, 2, 2),
    "Instructions": (10, 4, 4),
    "Bibliography": (10, 0, 4),
}
RULE = 'w:val="single" w:sz="{}" w:color="{}"'
TABLE_RULES = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="{TABLE_STYLE}"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top {RULE.format(8, "000000")}/><w:bottom {RULE.format(8, "000000")}/>
      <w:insideH {RULE.format(2, "D0D0D0")}/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:left w:w="{CELL_PADDING.twips}" w:type="dxa"/><w:right w:w="{CELL_PADDING.twips}" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom {RULE.format(4, "000000")}/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def new_document(title: str) -> Document:
    document = docx.Document()
    facts = document.core_properties
    facts.title, facts.author, facts.comments = title[:LONGEST_PROPERTY], "labelaudit", ""
    facts.created = facts.modified = datetime.now(UTC)
    # The template is of Word 2010, which would open it in compatibility mode.
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    _set_styles(document)
    page = document.sections[0]
    page.page_width, page.page_height = PAGE_WIDTH, PAGE_HEIGHT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
    return document


def styled(paragraph: Paragraph, style: str) -> Paragraph:
    """By the style's id. By its name, python-docx would search all styles for every paragraph and cell."""
    paragraph._p.style = style.replace(" ", "")
    return paragraph


def add_field(paragraph: Paragraph, instruction: str, value: str) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(paragraph.add_run(value)._r)
    paragraph._p.append(field)


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name, (size, before, after) in PARAGRAPHS.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        font, layout = styles[name].font, styles[name].paragraph_format
        for of_theme in styles[name].element.xpath(".//w:rFonts"):  # which would outrank the name
            of_theme.getparent().remove(of_theme)
        font.name, font.size, font.color.rgb = FONT, Pt(size), INK
        layout.space_before, layout.space_after = Pt(before), Pt(after)
    for name in ("Caption", "Figure"):
        styles[name].paragraph_format.keep_with_next = True
    styles["Table Text"].paragraph_format.line_spacing = 1
    styles["Note"].paragraph_format.keep_together = True
    references = styles["Bibliography"].paragraph_format
    references.left_indent, references.first_line_indent = Mm(8), Mm(-8)
    styles.element.append(parse_xml(TABLE_RULES))
