from pathlib import PurePosixPath

from csp.decorators import csp_update
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from labelaudit.accounts.access import admin_required
from labelaudit.audits.access import get_dataset
from labelaudit.audits.addresses import way_back
from labelaudit.audits.analyses import actions
from labelaudit.audits.sections import FOLDER
from labelaudit.jobs import files
from labelaudit.jobs.downloads import CSV, download

CONTENT_TYPES = {".svg": "image/svg+xml", ".csv": CSV}


@admin_required
@require_POST
def steer(request: HttpRequest, dataset_id: int, analysis_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    analysis = get_object_or_404(dataset.analyses, pk=analysis_id)
    (actions.cancel if "cancel" in request.POST else actions.retry)(analysis)
    return redirect(way_back(request) or dataset)


@admin_required
@csp_update({"style-src": ["'unsafe-inline'"]})  # type: ignore[arg-type]
def section_file(request: HttpRequest, dataset_id: int, location: str) -> StreamingHttpResponse:
    """The policy allows style attributes, because charts are coloured by them."""
    scope, folder, rest = (get_dataset(request, dataset_id).scope + location).partition(FOLDER)
    file = PurePosixPath(rest)
    if file.suffix not in CONTENT_TYPES or not files.exists(scope, folder + rest):
        raise Http404
    return download(scope, folder + rest, content_type=CONTENT_TYPES[file.suffix], save_as=file.name)
