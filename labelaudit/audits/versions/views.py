from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset, get_owned_dataset
from labelaudit.audits.datasets.changes import changes_of
from labelaudit.audits.datasets.columns import column_choices
from labelaudit.audits.datasets.forms import DeleteForm, VersionForm
from labelaudit.audits.models import Run
from labelaudit.audits.runs.succession import lacks_images, why_not_now
from labelaudit.audits.versions import actions, files
from pipelines.errors import InputError


@admin_required
def new_version(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    form = VersionForm(request.POST, request.FILES) if request.method == "POST" else VersionForm()
    try:
        newest = actions.newest_version(dataset, request.user)
        if form.is_valid():
            file = form.cleaned_data["file"]
            added = actions.add_version(
                dataset, request.user, file.name, file.chunks(), form.cleaned_data["dictionary"]
            )
            return redirect("audits:changes", added.pk)
    except InputError as error:
        messages.error(request, error.text)
        return redirect(dataset)
    context = {"dataset": newest, "settled": newest.newest_confirmed, "form": form}
    return render(request, "audits/versions/new.html", context)


@admin_required
def changes(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.state == "reading":
        return render(request, "audits/datasets/unread.html", {"dataset": dataset})
    if not (dataset.roles and dataset.has_history):
        return redirect(dataset)
    comparison = changes_of(dataset)
    context = {
        "dataset": dataset,
        "analysis": comparison,
        "found": files.changes_for(comparison, request.user),
        "before": dataset.last_confirmed,
        "sees_before": files.sees_version_before(dataset, request.user),
        "obstacle": why_not_now(dataset),
        "needs_images": lacks_images(dataset) or (dataset.roles.images and not dataset.image_sets.exists()),
        "labels": [choice for choice in column_choices(dataset) if choice.role == "label"],
    }
    return render(request, "audits/versions/changes.html", context)


@admin_required
def changed_rows(request: SignedInRequest, dataset_id: int) -> HttpResponseBase:
    dataset = get_dataset(request, dataset_id)
    return files.changed_rows(dataset, request.user) or redirect("audits:changes", dataset.pk)


@admin_required
def delete(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_owned_dataset(request, dataset_id)
    form = DeleteForm(dataset, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        under_way = dataset.runs.exclude(state__in=Run.ENDED).count()
        context = {
            "dataset": dataset,
            "form": form,
            "under_way": under_way,
            "heirs": dataset.later_versions(),
        }
        return render(request, "audits/datasets/delete.html", context)
    actions.delete_version(dataset)
    messages.success(request, "The dataset and everything made from it are deleted.")
    return redirect("audits:datasets")
