from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset, visible_datasets
from labelaudit.audits.analyses.actions import asked_of
from labelaudit.audits.datasets.columns import offered_input
from labelaudit.audits.models import Dataset
from labelaudit.audits.requests import Encoders, Windows
from labelaudit.audits.sections import load_section
from labelaudit.audits.sensors import actions
from labelaudit.audits.sensors.forms import ComparisonForm, EncoderForm, RecordingsForm
from pipelines.inputs.sensors.kind import SensorWindows
from pipelines.roles.facts import Preview


@admin_required
def sensor(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    """For windows, the choice of encoder. For any other table, the making of windows."""
    dataset = get_dataset(request, dataset_id)
    if isinstance(dataset.input, SensorWindows) and dataset.roles:
        return _encoder_page(request, dataset)
    if dataset.preview is None or isinstance(offered_input(dataset), SensorWindows):
        return redirect("audits:columns", dataset.pk)
    return _recordings_page(request, dataset, dataset.preview)


def _recordings_page(request: SignedInRequest, dataset: Dataset, preview: Preview) -> HttpResponse:
    form, latest = RecordingsForm(preview, request.POST or None), asked_of(dataset, Windows).first()
    if form.is_valid():
        actions.make_windows(dataset, request.user, form.chosen)
        return redirect("audits:sensor", dataset.pk)
    if latest:
        earlier = latest.request.settings
        form.initial = vars(earlier) | {"rename": "\n".join(map("=".join, earlier.rename.items()))}
    made = (
        latest and latest.result and visible_datasets(request.user).filter(pk=latest.result.dataset).first()
    )
    context = {"dataset": dataset, "form": form, "analysis": latest, "made": made}
    return render(request, "audits/sensors/recordings.html", context)


def _encoder_page(request: SignedInRequest, dataset: Dataset) -> HttpResponse:
    form = EncoderForm(
        dataset, visible_datasets(request.user), request.POST if "save" in request.POST else None
    )
    comparison = ComparisonForm(dataset, request.POST if "compare" in request.POST else None)
    if form.is_valid():
        actions.choose_encoder(dataset, request.user, form.chosen)
        messages.success(request, "Saved. New runs and studies use this encoder; earlier ones keep theirs.")
        return redirect("audits:sensor", dataset.pk)
    if comparison.is_valid():
        actions.compare_encoders(dataset, **comparison.cleaned_data)
        return redirect("audits:sensor", dataset.pk)
    latest = asked_of(dataset, Encoders).first()
    section = latest and latest.is_done and load_section(latest.scope, "encoders")
    context = {
        "dataset": dataset,
        "form": form,
        "comparison": comparison,
        "analysis": latest,
        "section": section,
    }
    return render(request, "audits/sensors/encoder.html", context)
