"""The pages about subjects that are not in the run: typed in, or uploaded as a table."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from labelaudit.accounts.access import SignedInRequest
from labelaudit.audits.addresses import query_number
from labelaudit.audits.counterfactuals import actions
from labelaudit.audits.counterfactuals.files import COUNTERFACTUALS, PREDICTIONS, Store, load_row
from labelaudit.audits.counterfactuals.forms import MOST_MEASUREMENTS, SubjectForm, UploadForm
from labelaudit.audits.counterfactuals.presentation import find, followed_class, present, timeline
from labelaudit.audits.counterfactuals.views.pages import address, counterfactual_page, show
from labelaudit.audits.models import Analysis
from labelaudit.audits.requests import NewTable
from labelaudit.audits.sections import file_address
from labelaudit.jobs.files import load_arrays
from pipelines.explain.counterfactuals.wording import percent

ROWS_PER_PAGE = 50
LARGEST_KEY = 2**63 - 1


@counterfactual_page
def typed(request: SignedInRequest, store: Store) -> HttpResponse:
    """Nothing is stored: the measurements so far travel with the form."""
    form = SubjectForm(store, request.POST.copy() or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        search, found = find(store, store.final_predictor, form.point)
        earlier = form.cleaned_data["earlier"].split()[: -1 if "replace" in request.POST else None]
        course = np.array([*earlier, found.subject_probabilities[followed_class(store)[0]]], dtype=float)
        form.data["earlier"] = " ".join(f"{value:.4f}" for value in course[-MOST_MEASUREMENTS:])  # type: ignore[index]
        visits = [f"Measurement {number}" for number in range(1, len(course) + 1)]
        context["result"] = present(store, search, found)
        context["timeline"] = timeline(store, np.arange(len(course)), visits, course)
    return show(request, store, "typed", context)


@counterfactual_page
def uploads(request: SignedInRequest, store: Store) -> HttpResponse:
    if "upload" in request.GET:
        scored = get_object_or_404(store.asked(NewTable), pk=query_number(request, "upload", LARGEST_KEY))
        return _upload(request, store, scored)
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        scored = actions.score_table(store, request.user, **form.cleaned_data)
        return redirect(address(store, "new_tables", upload=scored.pk))
    return show(request, store, "uploads", {"form": form, "uploads": store.asked(NewTable)})


def _upload(request: SignedInRequest, store: Store, scored: Analysis) -> HttpResponse:
    if request.method == "POST":
        actions.delete_table(store, request.user, scored)
        return redirect(address(store, "new_tables"))
    context: dict[str, Any] = {"analysis": scored, "here": address(store, "new_tables", upload=scored.pk)}
    if not scored.is_done:
        return show(request, store, "upload", context)
    overview = load_arrays(scored.scope, "overview")
    if "row" in request.GET:
        row = query_number(request, "row", scored.result.rows) - 1
        return show(request, store, "uploaded_subject", context | _measurement(store, scored, overview, row))
    page = Paginator(range(scored.result.rows), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    context |= {
        "page": page,
        "is_outdated": scored.request.goal != store.goal,
        "outcome": followed_class(store)[1],
        "lines": [_line(store, overview, row) for row in page],
        "predictions": file_address(scored.scope, PREDICTIONS),
        "counterfactuals": file_address(scored.scope, COUNTERFACTUALS),
    }
    return show(request, store, "upload", context)


def _measurement(store: Store, scored: Analysis, overview: dict[str, np.ndarray], row: int) -> dict[str, Any]:
    search, found = find(store, store.final_predictor, load_row(scored.scope, row)["points"])
    rows = np.flatnonzero(overview["subject_code"] == overview["subject_code"][row])
    rows = rows[np.argsort(overview["time"][rows], kind="stable")]
    visits = [str(overview["visit"][each]) or f"Row {each + 1}" for each in rows]
    course = overview["probabilities"][rows, followed_class(store)[0]]
    return {
        "line": _line(store, overview, row),
        "result": present(store, search, found),
        "timeline": timeline(store, overview["time"][rows], visits, course),
    }


def _line(store: Store, overview: dict[str, np.ndarray], row: int) -> dict[str, Any]:
    probabilities = overview["probabilities"][row]
    return {
        "row": row + 1,
        "subject": str(overview["subject"][row]),
        "visit": str(overview["visit"][row]),
        "predicted": store.cohort.label.classes[probabilities.argmax()],
        "probability": percent(probabilities[followed_class(store)[0]]),
        "doubtful": overview["doubtful"][row],
    }
