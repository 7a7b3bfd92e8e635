"""Row numbers in stored sections and warnings, as links. Without a run they stay text, as downloads need."""

import re
from collections.abc import Iterator

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from labelaudit.audits.models import Run
from labelaudit.audits.sections import Outline

register = template.Library()

# Only these phrases: elsewhere "row 7" can be a workbook's, which counts the headings too.
MENTION = re.compile(
    r"(?<=for example rows )[0-9]+ and [0-9]+|(?:(?<=the first being )|(?<=^Counterfactuals for ))row [0-9]+"
    r"|^Row [0-9]+(?=$| \(| has | and its )"
)


@register.filter
def with_row_links(text: str, run: Run | None) -> SafeString:
    def linked(mention: re.Match[str]) -> str:
        return re.sub(r"(?:[Rr]ow )?([0-9]+)", lambda one: _link(run, one[1], one[0]), mention[0])

    return mark_safe(MENTION.sub(linked, escape(text)))


@register.filter
def linked_rows(listing: Outline, run: Run | None) -> Iterator[list[str]]:
    """The listing's lines. A class may be called Row too, but never heads the first column."""
    numbered = [
        name == "Conflicting row" or (name == "Row" and not place)
        for place, name in enumerate(listing["header"])
    ]
    for line in listing["rows"]:
        yield [
            _link(run, cell, cell) if is_row else cell for cell, is_row in zip(line, numbered, strict=True)
        ]


def _link(run: Run | None, number: str, words: str) -> str:
    if not (run and number.isdecimal()):
        return words
    return format_html('<a href="{}">{}</a>', reverse("audits:row", args=[run.pk, int(number)]), words)
