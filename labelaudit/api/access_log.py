from datetime import date

from django.http import HttpResponseBase
from ninja import Router

from labelaudit.access_log.entries import as_download, entries_for, narrowed
from labelaudit.accounts.access import SignedInRequest

router = Router(tags=["Access log"])


@router.get("/access-log", response=bytes)
def download_access_log(
    request: SignedInRequest, since: date | None = None, dataset: int | None = None, person: str = ""
) -> HttpResponseBase:
    """As CSV, the lines that the page shows you."""
    return as_download(narrowed(entries_for(request.user), since, dataset, person.replace("\0", "")))
