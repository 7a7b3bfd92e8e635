from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from uuid import uuid4

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString
from django.views.decorators.http import require_http_methods, require_safe

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_run
from labelaudit.audits.addresses import label_position
from labelaudit.audits.counterfactuals.files import Store
from labelaudit.audits.counterfactuals.views.pages import address
from labelaudit.audits.models import Run
from labelaudit.audits.requests import Models
from labelaudit.audits.rows.actions import row_index
from labelaudit.audits.rows.addresses import address_of, query_in
from labelaudit.audits.rows.detail import describe_row
from labelaudit.audits.rows.forms import SearchForm
from labelaudit.audits.rows.images import row_image
from labelaudit.audits.rows.ledger import Ledger
from labelaudit.audits.rows.listing import PAGE_ROWS, chosen_standings, classes_of, list_rows
from labelaudit.audits.rows.records import SHOWN, RowDetail, RowQuery
from pipelines.errors import InputError
from pipelines.rows.similar import COMPARED_ROWS
from surveys import api as surveys

ALWAYS_OFFERED = ("all", "flagged")
LIKELIEST = 6


def rows_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    """The view is called only once the rows are prepared. The first visit asks for that."""

    @admin_required
    @wraps(view)
    def prepared(request: SignedInRequest, run_id: int, **arguments: int) -> HttpResponse:
        run = get_run(request, run_id)
        index = row_index(run) if run.reviewed_run.flags else None
        if not (index and index.is_done):
            return render(request, "audits/rows/unready.html", {"run": run, "analysis": index})
        try:
            return view(request, run, Ledger(run, index.scope), **arguments)
        except InputError:  # a row or class that the table lacks
            raise Http404 from None

    return prepared


@rows_page
@require_http_methods(["GET", "HEAD", "POST"])
def rows(request: SignedInRequest, run: Run, ledger: Ledger) -> HttpResponse:
    query = query_in(run, request.GET)
    form = SearchForm(query, classes_of(chosen_standings(ledger, query.label_column)), request.POST or None)
    if form.is_valid():
        return redirect(address_of(run, form.chosen))
    found = list_rows(ledger, query)

    def link(**changes: object) -> str:
        return address_of(run, RowQuery.pick(vars(query) | {"page": 1} | changes))

    context = {
        "run": run,
        "query": query,
        "form": form,
        "found": found,
        "first": (found.page - 1) * PAGE_ROWS + 1,
        "last": min(found.page * PAGE_ROWS, found.total),
        "kinds": [
            (show, words, found.counts[show], link(show=show))
            for show, words in SHOWN.items()
            if found.counts[show] or show in (*ALWAYS_OFFERED, query.show)
        ],
        "label_columns": [
            (name, link(label_column=name, given="", corrected="")) for name in ("", *run.label_names)
        ],
        "previous": found.page > 1 and link(page=found.page - 1),
        "next": found.page < found.pages and link(page=found.page + 1),
        "last_page": found.page + 1 < found.pages and link(page=found.pages),
        "first_page": found.page > 2 and link(),
        "cleared": any([query.search, query.given, query.corrected, query.subject_of])
        and link(search="", given="", corrected="", subject_of=None),
    }
    return render(request, "audits/rows/list.html", context)


@rows_page
@require_safe
def one_row(request: SignedInRequest, run: Run, ledger: Ledger, row: int) -> HttpResponse:
    detail = describe_row(ledger, ledger.check_row(row))
    flagged = next((number for number, label in enumerate(detail.labels, 1) if label.flagged), 1)
    store = Store(run, label_position(request, run, flagged))
    images = [reverse("audits:row_image", args=[run.pk, row, n + 1]) for n in range(detail.images)]
    context = {
        "run": run,
        "row": detail,
        "is_last": row == ledger.size,
        "seen": _evidence(ledger, detail, images, shown=True),
        "unseen": _evidence(ledger, replace(detail, signals={}), [], shown=False),
        "images_differ": bool(images) and _experts_lack_images(ledger),
        "labels": [
            (label, [one for one in detail.predictions if one.label_column == label.label_column])
            for label in detail.labels
        ],
        "likeliest": LIKELIEST,
        "later": Run.objects.filter(previous=ledger.run).first(),
        "is_approximate": ledger.size > COMPARED_ROWS,
        "subject_address": address_of(run, RowQuery(subject_of=row)),
        "position": store.position,
        "counterfactuals": address(store, "counterfactuals", row=row),
        # Preparing the models of a large table takes minutes, which a mere look at a row should not start.
        "finds_at_once": run.is_small or store.asked(Models).exists(),
    }
    return render(request, "audits/rows/row.html", context)


@rows_page
@require_safe
def image(request: SignedInRequest, run: Run, ledger: Ledger, row: int, number: int) -> HttpResponse:
    return HttpResponse(row_image(ledger, ledger.check_row(row), number), content_type="image/webp")


def _evidence(ledger: Ledger, detail: RowDetail, images: list[str], shown: bool) -> SafeString | None:
    """Laid out as on an expert's item."""
    percentiles = {tuple(heading.columns): heading.percentiles for heading in ledger.cells.headings}
    values = [value for value in detail.values if value.shown_to_experts == shown]
    if not (values or images or detail.signals):
        return None
    columns = [
        surveys.Column(one.name, one.unit, one.help, percentiles[tuple(one.columns)]) for one in values
    ]
    item = surveys.NewItem(
        uuid4(), [one.text for one in values], [one.number for one in values], detail.signals
    )
    return surveys.preview_item(columns, item, images, ledger.run.input.sample_rate)


def _experts_lack_images(ledger: Ledger) -> bool:
    """They were withheld, or came after the survey had opened. Of a run that 0.1.0 made, nobody knows."""
    screening, images = ledger.run.screening, ledger.images
    if not (ledger.run.sent and screening and images):
        return False
    return screening.images != images.matching or any(leak.column is None for leak in screening.withheld)
