from collections.abc import Sequence

from django import template

from labelaudit.audits.models import Run

register = template.Library()


@register.filter
def title_in(column: str, run: Run) -> str:
    return run.dataset.title_of(column)


@register.filter
def titles_in(columns: Sequence[str], run: Run) -> str:
    return run.dataset.titles_of(columns)
