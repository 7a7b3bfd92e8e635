from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset
from labelaudit.audits.analyses.actions import asked_of
from labelaudit.audits.requests import Study, StudyRow
from labelaudit.audits.sections import load_section
from labelaudit.audits.studies import actions
from labelaudit.audits.studies.forms import RowForm, StudyForm
from pipelines.explain.importance.settings import CLASSIFIERS

LISTED_STUDIES = 30


@admin_required
def explanations(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.roles is None:
        return redirect("audits:columns", dataset.pk)
    form = StudyForm(dataset, request.POST or None, initial={"run": request.GET.get("run")})
    if not (dataset.roles.probabilities or dataset.roles.contents) and form.is_valid():
        started = actions.start_study(dataset, request.user, **form.cleaned_data)
        return redirect("audits:study", dataset.pk, started.pk)
    listed = dataset.analyses.filter(kind=Study.kind).select_related("run")[:LISTED_STUDIES]
    lines = [(each, [CLASSIFIERS[name] for name in each.request.classifiers]) for each in listed]
    context = {"dataset": dataset, "form": form, "lines": lines}
    return render(request, "audits/studies/explanations.html", context)


@admin_required
def study(request: SignedInRequest, dataset_id: int, study_id: int, row: int | None = None) -> HttpResponse:
    """The study's progress or result, or with `row` its explanation of that row."""
    dataset = get_dataset(request, dataset_id)
    shown = found = get_object_or_404(dataset.analyses, kind=Study.kind, pk=study_id)
    example = found.result and found.result.examples[0] + 1
    form = RowForm(dataset.rows, request.POST or None, initial={"row": row or example})
    if found.is_done and form.is_valid():
        actions.ask_about_row(found, form.cleaned_data["row"])
        return redirect("audits:study_row", dataset.pk, found.pk, form.cleaned_data["row"])
    if row is not None:
        shown = get_object_or_404(asked_of(dataset, StudyRow, StudyRow(found.pk, row).key))
    context = {
        "dataset": dataset,
        "study": found,
        "analysis": shown,
        "row": row,
        "linked_run": found.run or dataset.runs.filter(flags__isnull=False).first(),
        "form": form if found.is_done else None,
        "section": shown.is_done and load_section(shown.scope, f"row-{row}" if row else Study.section),
    }
    return render(request, "audits/studies/study.html", context)
