"""The admin's pages for briefing and steering the panel: instructions, the pilot, and who records."""

from functools import partial

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset, get_run
from labelaudit.audits.datasets.examples import add_examples, example_names, preview_instructions
from labelaudit.audits.runs import actions
from labelaudit.audits.runs.briefing import Briefing
from labelaudit.audits.runs.forms import BriefingForm
from labelaudit.audits.runs.status import consensus_of
from pipelines.errors import InputError
from surveys import api as surveys


@admin_required
@require_POST
def instructions(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    """Stores the chosen example images, and shows the instructions as experts would get them."""
    dataset, html, error = get_dataset(request, dataset_id), "", ""
    try:
        add_examples(dataset, request.user, request.FILES.getlist("examples"))
        html = preview_instructions(
            dataset, Briefing(instructions=request.POST.get("instructions", "")).instructions
        )
    except InputError as refusal:
        error = refusal.text
    context = {"html": html, "error": error, "examples": example_names(dataset)}
    return render(request, "audits/runs/_instructions_preview.html", context)


@admin_required
def pilot(request: SignedInRequest, run_id: int) -> HttpResponse:
    """Shows no given label, so that the admin can go through it with the panel."""
    run = get_run(request, run_id)
    if not (run.survey_id and run.pilot):
        return redirect("audits:progress", run.pk)
    form = BriefingForm(run.dataset, run.label_names, request.POST or None, vars(run))
    try:
        if form.is_valid():
            actions.end_pilot(run, request.user, form.chosen)
            return redirect("audits:progress", run.pk)
    except InputError as error:
        form.add_error(None, error.text)

    def image_address(item: int, number: int) -> str:
        return reverse("audits:pilot_image", args=[run.pk, item, number])

    items = [
        (number, one, surveys.pilot_evidence(run.survey_id, one.item, partial(image_address, number)))
        for number, one in enumerate(surveys.pilot_items(run.survey_id), start=1)
    ]
    progress = surveys.progress(run.survey_id)
    context = {
        "run": run,
        "form": form,
        "items": sorted(items, key=lambda item: not item[1].differs),
        "differing": sum(one.differs for _, one, _ in items),
        "compared": sum(len(one.answers) > 1 for _, one, _ in items),
        "is_open": progress.in_pilot and progress.state == "rating",
        "awaited": [line.expert for line in progress.experts if line.state == "open"],
    }
    return render(request, "audits/runs/pilot.html", context)


@admin_required
@require_safe
def pilot_image(request: SignedInRequest, run_id: int, position: int, number: int) -> HttpResponse:
    if survey_id := get_run(request, run_id).survey_id:
        for item in surveys.pilot_items(survey_id)[position - 1 : position]:
            if image := surveys.pilot_image(survey_id, item.item, number):
                return HttpResponse(image, content_type="image/webp")
    raise Http404


@admin_required
def consensus(request: SignedInRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id).reviewed_run
    if request.method == "POST":
        try:
            actions.name_recorder(run, request.user, request.POST.get("recorder", ""))
        except InputError as error:
            messages.error(request, error.text)
        return redirect("audits:consensus", run.pk)
    context = {"run": run, "consensus": consensus_of(run), "panel": run.panel()}
    return render(request, "audits/runs/consensus.html", context)
