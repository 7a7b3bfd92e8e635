from django.http import HttpResponse
from django.shortcuts import redirect

from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.audits.access import get_run


@admin_required
def rows(request: SignedInRequest, run_id: int) -> HttpResponse:
    return redirect("audits:flags", get_run(request, run_id).pk)


@admin_required
def row(request: SignedInRequest, run_id: int, row: int) -> HttpResponse:
    return redirect("audits:flags", get_run(request, run_id).pk)
