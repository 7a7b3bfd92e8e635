from datetime import timedelta

from django.conf import settings
from django.core.signing import BadSignature
from django.db import connection
from django.db.models import Count, Min, Q
from django.db.models.functions import Now
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.jobs.broker import broker_reachable
from labelaudit.jobs.disk import room_for_files
from labelaudit.jobs.models import Job, Lane, Worker
from labelaudit.jobs.progress import jobs_on_ticket, progress_context


@admin_required
@require_safe
def progress(request: SignedInRequest) -> HttpResponse:
    try:
        jobs = jobs_on_ticket(request.GET.get("ticket", ""), request.user.pk)
    except BadSignature as error:
        raise Http404 from error
    if not any(job.is_pending or job.then_due for job in jobs):
        return HttpResponseClientRefresh()
    return render(request, "jobs/_list.html", progress_context(jobs, request.user.pk))


@admin_required
@require_safe
def status(request: SignedInRequest) -> HttpResponse:
    """Counts only: every admin sees this page, but not every dataset."""
    workers = list(Worker.alive().order_by("name"))
    running = Job.objects.filter(state=Job.State.RUNNING).order_by()
    busy = dict(running.values_list("worker").annotate(Count("pk")))
    context = {
        "workers": [(worker, busy.get(worker.name, 0)) for worker in workers],
        "lanes": [
            {"name": lane.label, "slots": sum(w.working_slots(lane) for w in workers), **_counts(lane)}
            for lane in Lane
        ],
        "broken": [worker for worker in workers if worker.broken_lanes],
        "room": room_for_files(),
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "Home folder",
        "broker_reachable": broker_reachable(),
        "mail_enabled": settings.MAIL_ENABLED,
    }
    return render(request, "jobs/status.html", context)


def _counts(lane: Lane) -> dict[str, object]:
    recent = Q(finished_at__gt=Now() - timedelta(days=1))
    return Job.objects.filter(lane=lane).aggregate(
        waiting=Count("pk", filter=Q(state=Job.State.WAITING)),
        running=Count("pk", filter=Q(state=Job.State.RUNNING)),
        done=Count("pk", filter=recent & Q(state=Job.State.DONE)),
        failed=Count("pk", filter=recent & Q(state=Job.State.FAILED)),
        waiting_since=Min("due_at", filter=Q(state=Job.State.WAITING)),
    )
