from typing import Any

from django import template

from labelaudit.jobs.models import Job, Worker
from labelaudit.jobs.progress import progress_context

register = template.Library()


@register.simple_tag
def a_worker_is_broken() -> bool:
    return any(worker.broken_lanes for worker in Worker.alive())


@register.inclusion_tag("jobs/_list.html", takes_context=True)
def job_progress(context: template.Context, scope: str) -> dict[str, Any]:
    return progress_context(Job.objects.filter(scope=scope), context["request"].user.pk)
