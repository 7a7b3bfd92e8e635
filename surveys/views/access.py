"""An expert reaches only their own assignments, and an admin none."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from surveys.models import Assignment

View = Callable[..., HttpResponse]


def assignments_of(request: HttpRequest) -> QuerySet[Assignment]:
    if getattr(request.user, "is_admin", False):
        raise PermissionDenied
    return Assignment.objects.filter(expert=request.user.pk).select_related("survey")


def own_assignment(view: View) -> View:
    """Hand the view the signed-in expert's assignment."""

    @login_required
    @wraps(view)
    def guarded(request: HttpRequest, assignment_id: UUID, **arguments: Any) -> HttpResponse:
        return view(request, get_object_or_404(assignments_of(request), pk=assignment_id), **arguments)

    return guarded


def open_assignment(view: View) -> View:
    """Like `own_assignment`, where only the items of the open part can be read."""

    @own_assignment
    @wraps(view)
    def guarded(request: HttpRequest, assignment: Assignment, **arguments: Any) -> HttpResponse:
        position = arguments.get("position")
        if request.method != "POST":
            if not assignment.is_open:
                return render(request, "surveys/not_open.html", {"assignment": assignment})
            if position is not None and position not in assignment.open_positions:
                return redirect("surveys:start", assignment.pk)
        return view(request, assignment, **arguments)

    return guarded
