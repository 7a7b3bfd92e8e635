import base64
import io
from functools import partial

import docx
import numpy as np
import pytest
import resvg_py
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from labelaudit.audits.results.word import to_word
from labelaudit.audits.results.word_styles import TEXT_WIDTH
from pipelines.charts import NOT_IN_XML, new_figure, to_png, to_svg
from surveys.api import render_instructions


def converted(*blocks, title="Section"):
    section = render_to_string("audits/_section.html", {"section": {"title": title, "blocks": blocks}})
    return docx.Document(io.BytesIO(to_word(f"<title>Report</title><main>{section}</main>")))


def listing(header, rows):
    return {"kind": "listing", "title": "Counts", "header": header, "rows": rows, "csv_url": "data:,"}


def chart_of(words):
    figure = new_figure(2, 0.5)
    figure.text(0.1, 0.4, words)
    return to_svg(figure)


def address(kind, content):
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def styled(document):
    return [(one.style.name, "".join(one._p.xpath(".//w:t/text()"))) for one in document.paragraphs]


def test_headings_captions_tables_and_figures_are_words_own():
    drawn = address("svg+xml", chart_of("Age").encode())
    chart = {"kind": "chart", "title": "Ages", "svg_url": drawn, "csv_url": "data:,", "caption": "In years."}
    document = converted(listing(["", "n"], [["a", "1"]]), chart, listing(["x"], []))
    assert styled(document) == [
        ("Heading 1", "Section"),
        ("Caption", "Table 1. Counts"),
        ("Caption", "Figure 1. Ages"),
        ("Figure", ""),
        ("Note", "In years."),
        ("Caption", "Table 2. Counts"),
    ]
    assert document.element.xpath("//w:fldSimple/@w:instr")[:2] == [
        r"SEQ Table \* ARABIC",
        r"SEQ Figure \* ARABIC",
    ]
    assert cells(document.tables[0]) == [["", "n"], ["a", "1"]]
    [shape], [image] = document.inline_shapes, document.part.package.image_parts
    assert image.image.px_width / shape.width.inches >= 300
    assert document.settings.element.xpath("//w:doNotAutoCompressPictures")


def test_a_caption_says_where_its_csv_is():
    table = listing(["x"], [["the CSV"]]) | {"caption": "The CSV adds means. Two are shown; the CSV has all."}
    document = converted(table, {"kind": "text", "text": "Judge by the CSV."})
    assert [one.text for one in document.paragraphs[2:]] == [
        "The CSV in the HTML report adds means. Two are shown; the CSV in the HTML report has all.",
        "Judge by the CSV.",
    ]
    assert cells(document.tables[0]) == [["x"], ["the CSV"]]


def test_a_negative_number_cannot_lose_its_sign_to_a_line_break():
    document = converted({"kind": "text", "text": "-0.1 (-0.3 to -0.02) in COVID-19, 5-fold"})
    assert document.paragraphs[1].text == "−0.1 (−0.3 to −0.02) in COVID-19, 5-fold"


def test_a_wide_table_is_cut_into_parts_that_fit_and_lose_no_cell():
    header = ["Items", "First expert", *(f"Second: class-{number}" for number in range(21))]
    row = ["Flags", "class-0", *map(str, range(21))]
    tables = converted(listing(header, [row])).tables
    assert len(tables) > 1
    assert all(sum(column.width for column in table.columns) <= TEXT_WIDTH * 1.001 for table in tables)
    assert all(cells(table)[1][:2] == row[:2] for table in tables)
    assert [cell for table in tables for cell in cells(table)[1][2:]] == row[2:]


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"a<>&\"'\0\x01\x0b\x1b\uffff诊😀", "</td>", "&amp;", "{PAGE}"]), min_size=4)
)
def test_users_text_stays_text(pieces):
    text = f"[{''.join(pieces)}]"
    document = converted({"kind": "text", "text": text}, listing([text], [[text]]), title=text)
    shown = [*(words for _, words in styled(document)[:2]), *(cell for [cell] in cells(document.tables[0]))]
    assert [each.split() for each in shown] == [NOT_IN_XML.sub(" ", text).split()] * 4


def test_instructions_keep_their_form():
    Image.new("L", (3000, 300)).save(webp := io.BytesIO(), "WEBP")
    markdown = (
        "### Grades\n**Only** [this](https://example.org)\nor *that*\n\n0. none\n2. mild\n   - painful\n\n"
        "| Grade | Looks |\n|-|-|\n| 0 | ![flat](flat.png) |"
    )
    html = render_instructions(markdown, lambda name: address("webp", webp.getvalue()))
    document = converted({"kind": "html", "html": html})
    assert [(one.style.name, one.text) for one in document.paragraphs[1:]] == [
        ("Heading 2", "Grades"),
        ("Instructions", "Only this (https://example.org)\nor that"),
        ("List", "0.\tnone"),
        ("List", "2.\tmild"),
        ("List Bullet 2", "painful"),
    ]
    runs = document.paragraphs[2].runs
    assert [run.text for run in runs if run.bold or run.italic] == ["Only", "that"]
    assert document.inline_shapes[0].width < document.tables[0].columns[1].width


@pytest.mark.parametrize("words", ["Flèche", "Диагноз", "bell\x07"])
def test_a_charts_text_is_drawn_on_a_machine_without_fonts(words, monkeypatch):
    monkeypatch.setattr(resvg_py, "svg_to_bytes", partial(resvg_py.svg_to_bytes, skip_system_fonts=True))
    pixels = np.array(Image.open(io.BytesIO(to_png(chart_of(words)))).convert("L"))
    assert pixels.shape == (150, 600) and (pixels < 128).sum() > 300
