from csp.constants import NONCE
from csp.decorators import csp_update
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_run
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.results import actions
from labelaudit.audits.results.downloads import export_notes
from labelaudit.audits.results.files import (
    changed_since_upload,
    finished_comparisons,
    label_sections,
    side_by_side,
    unfinished_comparisons,
)
from labelaudit.audits.results.report import render_report
from labelaudit.audits.runs.status import consensus_of, is_decided


@admin_required
@require_safe
def results(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    if run.state != Run.State.DONE:
        return redirect(run)
    if run.compared_with_id:
        return redirect("audits:compare", run.compared_with_id)
    position = _chosen_position(request, run)
    context = {
        "run": run,
        "position": position,
        "summary": run.summaries[position],
        "changed_since_upload": changed_since_upload(run)[position],
        "sections": label_sections(run, position),
        "consensus": consensus_of(run),
        "report_name": actions.download_name(run, "report.html"),
    }
    return render(request, "audits/results/results.html", context)


@admin_required
@require_safe
def compare(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id).reviewed_run
    if run.state != Run.State.DONE:
        return redirect(run)
    position = _chosen_position(request, run)
    finished = finished_comparisons(run)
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
    return render(request, "audits/results/export.html", context)


def _export(request: SignedInRequest, run_id: int, name: str) -> Analysis:
    run = get_run(request, run_id)
    if name not in actions.export_names(run) or not is_decided(run):
        raise Http404
    return actions.export(run, name)


def _audited_run(request: SignedInRequest, run_id: int) -> Run:
    return get_run(request, run_id, state=Run.State.DONE, compared_with=None)


def _chosen_position(request: SignedInRequest, run: Run) -> int:
    """`?label=2` is the second label column."""
    numbers = [str(number) for number in range(1, len(run.label_names) + 1)]
    if (chosen := request.GET.get("label", "1")) not in numbers:
        raise Http404
    return numbers.index(chosen)
