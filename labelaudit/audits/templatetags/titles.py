from django import template

from labelaudit.audits.models import Run

register = template.Library()


@register.filter
def title_in(column: str, run: Run) -> str:
    return run.dataset.title_of(column)
