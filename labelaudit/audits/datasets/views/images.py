from django.conf import settings as site
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset
from labelaudit.audits.datasets import actions
from labelaudit.audits.datasets.forms import ImagesForm
from pipelines.errors import InputError


@admin_required
def images(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    form = ImagesForm(request.POST, request.FILES) if request.method == "POST" else ImagesForm()
    if form.is_valid():
        try:
            actions.attach_images(dataset, request.user, form.cleaned_data["file"])
            return redirect("audits:images", dataset.pk)
        except InputError as error:
            form.add_error("file", error.text)
    context = {
        "dataset": dataset,
        "form": form,
        "newest": dataset.image_sets.last(),
        "in_use": dataset.images,
        "has_model": bool(site.IMAGE_MODEL),
    }
    return render(request, "audits/datasets/images.html", context)


@admin_required
@require_POST
def remove(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    actions.remove_images(get_dataset(request, dataset_id), request.user)
    messages.success(request, "The images were removed. Surveys that have already opened keep their copies.")
    return redirect("audits:images", dataset_id)
