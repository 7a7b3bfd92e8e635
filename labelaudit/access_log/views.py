from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from labelaudit.access_log.entries import as_download, entries_for, narrowed
from labelaudit.accounts.access import SignedInRequest, admin_required

PAGE_SIZE = 100


class FilterForm(forms.Form):
    person = forms.CharField(label="Username", required=False, max_length=150)
    dataset = forms.IntegerField(label="Dataset number", required=False, min_value=1)
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))


@admin_required
@require_safe
def access_log(request: SignedInRequest) -> HttpResponseBase:
    form = FilterForm(request.GET)
    entries = entries_for(request.user)
    entries = narrowed(entries, **form.cleaned_data) if form.is_valid() else entries.none()
    if "download" in request.GET and form.is_valid():
        return as_download(entries)
    page = Paginator(entries.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "accounts/access_log.html", {"form": form, "page": page})
