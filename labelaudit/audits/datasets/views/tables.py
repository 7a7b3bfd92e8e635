from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from labelaudit.accounts.access import SignedInRequest, admin_home, admin_required
from labelaudit.audits.access import get_dataset, visible_datasets
from labelaudit.audits.datasets import actions
from labelaudit.audits.datasets.columns import (
    UNDECIDED,
    changed,
    column_choices,
    learns_from_images,
    offered_input,
)
from labelaudit.audits.datasets.confirmation import UndecidedError, confirm_columns
from labelaudit.audits.datasets.forms import DictionaryForm, ReadOptionsForm, UploadForm, posted_columns
from labelaudit.audits.models import Dataset, Run
from pipelines.errors import InputError
from pipelines.tables import limits
from pipelines.tables.options import DECIMALS, SEPARATORS, ReadOptions

PAGE_SIZE = 25
MARK_NAMES = {mark: word for word, mark in (SEPARATORS | DECIMALS).items()}


@admin_home
def datasets(request: SignedInRequest) -> HttpResponse:
    latest = Run.objects.filter(dataset=OuterRef("pk"), compared_with=None).order_by("-id")
    listed = (
        visible_datasets(request.user).select_related("owner").defer("display", "proposal").order_by("-id")
    )
    listed = listed.annotate(run_count=Count("runs"), latest_run_id=Subquery(latest.values("pk")[:1]))
    page: Page[Any] = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    runs = Run.objects.only("state", "number").in_bulk([dataset.latest_run_id for dataset in page])
    rows = [(dataset, runs.get(dataset.latest_run_id)) for dataset in page]
    return render(request, "audits/datasets/list.html", {"page": page, "rows": rows})


@admin_required
def upload(request: SignedInRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file, name, dictionary = (form.cleaned_data[key] for key in ("file", "name", "dictionary"))
        dataset = actions.create_dataset(request.user, file.name, file.chunks(), name, dictionary=dictionary)
        return redirect("audits:columns", dataset.pk)
    return render(request, "audits/datasets/upload.html", {"form": form, "limits": limits})


@admin_required
def dataset(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if dataset.roles is None:
        return redirect("audits:columns", dataset.pk)
    runs = dataset.runs.select_related("compared_with")
    context = {
        "dataset": dataset,
        "labels": [choice for choice in column_choices(dataset) if choice.role == "label"],
        "versions": dataset.versions().filter(pk__in=visible_datasets(request.user)).only("version"),
        "page": Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "audits/datasets/dataset.html", context)


@admin_required
def columns(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if request.method != "POST":
        return _columns_page(request, dataset)
    # Fields go by position, so a page from an earlier reading would give roles to the wrong columns.
    if dataset.preview is None or request.POST.get("reading", str(dataset.reading)) != str(dataset.reading):
        messages.warning(request, "The file has been read again meanwhile. Check the columns once more.")
        return redirect("audits:columns", dataset.pk)
    before, as_offered = column_choices(dataset), "as_offered" in request.POST
    labels, changes = posted_columns(before, request.POST)
    near_copies = request.POST["near_copies"] == "on" if "near_copies" in request.POST else None
    images = "images" in request.POST
    places = set(request.POST.get("unticked", "").split())
    unticked = {choice.title for index, choice in enumerate(before) if str(index) in places}
    try:
        notices = confirm_columns(
            dataset, request.user, labels, changes, as_offered, near_copies, images, unticked
        )
    except InputError as error:
        if isinstance(error, UndecidedError):
            posted, unticked = error.choices, unticked | error.unticked
        else:
            posted = changed(before, labels, changes)
        kept = [index for index, choice in enumerate(before) if choice.title in unticked]
        ticks = {"as_offered": as_offered, "near_copies": near_copies is not False, "images": images}
        return _columns_page(request, dataset, choices=posted, error=error.text, unticked=kept, **ticks)
    for notice in notices:
        messages.warning(request, notice)
    following = "audits:changes" if dataset.has_history else "audits:launch"
    return redirect("audits:images" if images and not dataset.images else following, dataset.pk)


@admin_required
@require_POST
def read_again(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    form = ReadOptionsForm(dataset, request.POST)
    if not form.is_valid():
        return _columns_page(request, dataset, options=form)
    options = form.chosen
    if "answer" in request.POST:  # it adds to the options, where the full form replaces them
        answer = {name: getattr(options, name) for name in ReadOptions.names() if name in request.POST}
        options = replace(dataset.read_options, **answer)
    try:
        actions.read_again(dataset, request.user, options)
    except InputError as error:
        messages.error(request, error.text)
    return redirect("audits:columns", dataset.pk)


@admin_required
@require_POST
def set_dictionary(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset, form = get_dataset(request, dataset_id), DictionaryForm(request.POST, request.FILES)
    removes = "remove" in request.POST
    if not (removes or form.is_valid()):
        return _columns_page(request, dataset, dictionary=form)
    try:
        actions.set_dictionary(dataset, request.user, None if removes else form.cleaned_data["dictionary"])
    except InputError as error:
        messages.error(request, error.text)
    return redirect("audits:columns", dataset.pk)


def _columns_page(request: SignedInRequest, dataset: Dataset, **posted: Any) -> HttpResponse:
    preview, form = dataset.preview, ReadOptionsForm(dataset)
    posted.setdefault("dictionary", DictionaryForm())
    if preview is None:
        mends = dataset.problem and form.fields.get(dataset.problem.option)
        context: dict[str, Any] = {"dataset": dataset, "options": form, "mends": mends}
        return render(request, "audits/datasets/unread.html", context | posted)
    context = {
        "dataset": dataset,
        "options": form,
        "preview": preview,
        "choices": column_choices(dataset),
        "offer": offered_input(dataset).offer,
        "as_offered": bool(dataset.input.offer),
        "near_copies": dataset.roles is None or dataset.roles.near_copies,
        "images": learns_from_images(dataset),
        "has_runs": dataset.runs.exists(),
        "separator": MARK_NAMES.get(preview.separator, preview.separator),
        "decimal": MARK_NAMES.get(preview.decimal or ""),
        "head_columns": preview.columns[: len(preview.head[0].cells)],
    }
    context |= posted
    context["undecided"] = [choice for choice in context["choices"] if choice.role == UNDECIDED]
    return render(request, "audits/datasets/columns.html", context)
