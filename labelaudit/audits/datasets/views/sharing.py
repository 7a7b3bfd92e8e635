"""Who sees a dataset. Only its owner shares it or hands it over."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_dataset, get_owned_dataset, seated_experts, visible_datasets
from labelaudit.audits.datasets import actions
from labelaudit.audits.datasets.forms import ShareForm


@admin_required
def sharing(request: SignedInRequest, dataset_id: int) -> HttpResponse:
    sending = request.method == "POST"
    dataset = (get_owned_dataset if sending else get_dataset)(request, dataset_id)
    form = ShareForm(dataset, request.POST if sending else None)
    if not form.is_valid():
        context = {"dataset": dataset, "form": form, "is_owner": dataset.owner == request.user}
        return render(request, "audits/datasets/sharing.html", context)
    colleague = form.cleaned_data["admin"]
    actions.share(dataset, request.user, colleague)
    messages.success(request, f"{colleague} now sees this dataset.")
    return redirect("audits:sharing", dataset_id)


@admin_required
@require_POST
def unshare(request: SignedInRequest, dataset_id: int, user_id: int) -> HttpResponse:
    dataset = get_owned_dataset(request, dataset_id)
    colleague = get_object_or_404(dataset.shared_with, pk=user_id)
    actions.unshare(dataset, request.user, colleague)
    others = dataset.versions().exclude(pk=dataset.pk)
    also = ", nor your other versions of it" if others.filter(owner=request.user).exists() else ""
    messages.success(request, f"{colleague} no longer sees this dataset{also}.")
    for version in visible_datasets(colleague).filter(pk__in=others):
        messages.warning(request, f"{colleague} still sees version {version.version}, which is not yours.")
    if experts := ", ".join(map(str, seated_experts(dataset).filter(invited_by=colleague))):
        messages.warning(
            request,
            f"{colleague} invited {experts}, and can no longer make links for them. Earlier links have "
            f"stopped working. If {colleague} may know one of their passwords, replace that expert.",
        )
    return redirect("audits:sharing", dataset_id)


@admin_required
@require_POST
def hand_over(request: SignedInRequest, dataset_id: int, user_id: int) -> HttpResponse:
    dataset = get_owned_dataset(request, dataset_id)
    colleague = get_object_or_404(dataset.shared_with, pk=user_id, is_active=True)
    actions.hand_over(dataset, request.user, colleague)
    messages.success(request, f"{colleague} now owns this dataset, and it is shared with you.")
    return redirect("audits:sharing", dataset_id)
