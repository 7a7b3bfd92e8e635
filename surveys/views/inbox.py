from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from surveys.consensus import cases_for
from surveys.models import Assignment, Example
from surveys.views.access import assignments_of

ENDED_IN_INBOX = 20


@require_safe
@login_required
def inbox(request: HttpRequest) -> HttpResponse:
    own = assignments_of(request).defer("survey__columns", "survey__questions", "survey__instructions")
    unfinished = list(own.filter(state__in=Assignment.UNFINISHED).order_by("state", "created_at"))
    opened = [one for one in unfinished if one.is_open]
    busy = {one.survey_id for one in opened}
    assert request.user.pk
    cases = cases_for(request.user.pk)
    discussed = own.filter(survey__in={case.survey for case in cases}).order_by("-created_at")
    context = {
        "open": opened,
        "waiting": {one.survey_id: one for one in unfinished if one.survey_id not in busy}.values(),
        "consensus": [
            (one, sum(case.survey == survey and not case.is_recorded for case in cases))
            for survey, one in {one.survey_id: one for one in discussed}.items()
        ],
        "ended": own.exclude(state__in=Assignment.UNFINISHED)
        .exclude(size=0)
        .order_by("-created_at")[:ENDED_IN_INBOX],
    }
    return render(request, "surveys/inbox.html", context)


@require_safe
@login_required
def example(request: HttpRequest, survey_id: UUID, number: int) -> HttpResponse:
    seated = assignments_of(request).exclude(state=Assignment.State.REPLACED).values("survey")
    stored = get_object_or_404(Example, survey=survey_id, survey__in=seated, number=number)
    return HttpResponse(bytes(stored.webp), content_type="image/webp")
