from collections.abc import Callable, Mapping
from functools import wraps

from csp.constants import NONCE
from csp.decorators import csp_update
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_run
from labelaudit.audits.addresses import label_position
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results import actions
from labelaudit.audits.results.downloads import corrected_downloads, export_notes
from labelaudit.audits.results.files import (
    PLACES,
    changed_since_upload,
    label_sections,
    method_sections,
    references,
    side_by_side,
    unfinished_comparisons,
    unresolved_so_far,
)
from labelaudit.audits.results.report import render_report
from labelaudit.audits.runs.status import consensus_of, is_decided


def results_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    """The view gets a finished audit. A consensus can send one back to be scored while its page is open."""

    @admin_required
    @require_safe
    @wraps(view)
    def of_finished_run(request: SignedInRequest, run_id: int, **arguments: str) -> HttpResponse:
        run = get_run(request, run_id)
        if run.state != Run.State.DONE:
            return redirect(run)
        if run.compared_with_id:
            return redirect("audits:compare", run.compared_with_id)
        return view(request, run, **arguments)

    return of_finished_run


@results_page
def results(request: SignedInRequest, run: Run) -> HttpResponse:
    context = {
        "summaries": list(zip(run.summaries, changed_since_upload(run), strict=True)),
        "remaining": list(zip(run.summaries, unresolved_so_far(run), strict=True)),
        "is_round_worthwhile": any(each.another_round.worthwhile for each in run.summaries),
        "is_advice_shared": len({each.another_round.in_brief for each in run.summaries}) == 1,
        "consensus": consensus_of(run),
        "corrected": corrected_downloads(run)[0],
    }
    return _show(request, run, "overview", context)


@results_page
def place(request: SignedInRequest, run: Run, name: str) -> HttpResponse:
    sections = label_sections(run, label_position(request, run), [name])
    return _show(request, run, "place", {"place": name, "sections": sections})


@results_page
def methods(request: SignedInRequest, run: Run) -> HttpResponse:
    sections = method_sections(run)
    return _show(request, run, "methods", {"sections": sections, "references": references(sections)})


@results_page
def downloads(request: SignedInRequest, run: Run) -> HttpResponse:
    return _show(request, run, "downloads", {"report_name": actions.download_name(run, "report.html")})


@admin_required
@require_safe
def compare(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id).reviewed_run
    if run.state != Run.State.DONE:
        return redirect(run)
    position = label_position(request, run)
    finished = run.finished_comparisons()
    context = {
        "run": run,
        "position": position,
        "lines": side_by_side([run, *finished], position),
        "sections": [section for each in finished for section in label_sections(each, position)],
        "unfinished": unfinished_comparisons(run),
    }
    return render(request, "audits/results/compare.html", context)


@admin_required
@require_safe
@csp_update({"style-src": [NONCE]})  # type: ignore[arg-type]
def report(request: SignedInRequest, run_id: int) -> HttpResponse:
    """A self-contained file has to carry its stylesheet, which the nonce allows."""
    nonce = str(request.csp_nonce)  # type: ignore[attr-defined]
    return HttpResponse(render_report(_audited_run(request, run_id), nonce))


@admin_required
@require_safe
def word_file(request: SignedInRequest, run_id: int) -> HttpResponseBase:
    if not (analysis := actions.word_report(_audited_run(request, run_id))).is_done:
        return redirect("audits:word_progress", run_id)
    return actions.hand_out(analysis, actions.WORD_REPORT, request.user)


@admin_required
@require_safe
def word_progress(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = _audited_run(request, run_id)
    context = {"run": run, "name": actions.WORD_REPORT, "analysis": actions.word_report(run)}
    address = reverse("audits:word_file", args=[run_id])
    return render(request, "audits/results/export.html", context | {"address": address})


@admin_required
@require_http_methods(["GET", "HEAD", "POST"])
def bundle(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = _audited_run(request, run_id)
    if request.method == "POST":
        actions.request_bundle(run, request.user)
        return redirect("audits:bundle", run.pk)
    return render(request, "audits/results/bundle.html", {"run": run, "analysis": actions.latest_bundle(run)})


@admin_required
@require_safe
def bundle_file(request: SignedInRequest, run_id: int) -> HttpResponseBase:
    made = actions.latest_bundle(_audited_run(request, run_id))
    if not (made and made.is_done):
        return redirect("audits:bundle", run_id)
    return actions.hand_out(made, actions.BUNDLE, request.user)


@admin_required
@require_safe
def export(request: SignedInRequest, run_id: int, name: str) -> HttpResponseBase:
    if not (analysis := _export(request, run_id, name)).is_done:
        return redirect("audits:export_progress", run_id, name)
    return actions.hand_out(analysis, name, request.user)


@admin_required
@require_http_methods(["GET", "HEAD", "POST"])
def export_progress(request: SignedInRequest, run_id: int, name: str) -> HttpResponse:
    analysis = _export(request, run_id, name)
    assert analysis.run
    if request.method == "POST":
        actions.rewrite_export(analysis.run, name)
        return redirect("audits:export_progress", run_id, name)
    notes = export_notes(analysis.run, name, analysis.result) if analysis.is_done else []
    context = {"run": analysis.run, "name": name, "analysis": analysis, "notes": notes}
    address = reverse("audits:export", args=[analysis.run_id, name])
    return render(request, "audits/results/export.html", context | {"address": address})


def _show(request: SignedInRequest, run: Run, page: str, context: Mapping[str, object]) -> HttpResponse:
    shared = {"run": run, "position": label_position(request, run), "places": PLACES, "place": page}
    return render(request, f"audits/results/{page}.html", {**shared, **context})


def _export(request: SignedInRequest, run_id: int, name: str) -> Analysis:
    run = get_run(request, run_id)
    if name not in actions.export_names(run) or not is_decided(run):
        raise Http404
    return actions.export(run, name)


def _audited_run(request: SignedInRequest, run_id: int) -> Run:
    return get_run(request, run_id, state=Run.State.DONE, compared_with=None)
