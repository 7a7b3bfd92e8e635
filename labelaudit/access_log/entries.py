"""Reading the access log, for the page, the API and the command alike."""

import csv
import io
from collections.abc import Iterator
from datetime import date, datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import StreamingHttpResponse

from labelaudit.accounts.models import Access, User
from labelaudit.audits.access import visible_datasets
from labelaudit.jobs.downloads import CSV, attachment

COLUMNS = ("time", "actor", "action", "detail", "person", "dataset", "owner", "address")
LINES_AT_ONCE = 2000


def entries_for(admin: User) -> QuerySet[Access]:
    """Each has its dataset's `name` if the admin sees that dataset."""
    # After a restore, a new dataset can get the number of a deleted one.
    datasets = visible_datasets(admin).filter(pk=OuterRef("dataset"), created__lte=OuterRef("time"))
    entries = Access.objects.annotate(name=Subquery(datasets.values("name")))
    if admin.runs_the_site:
        return entries
    own_account = Q(dataset=None) & (Q(actor=admin.username) | Q(person=admin.username))
    return entries.filter(Q(name__isnull=False) | Q(owner=admin.username) | own_account)


def narrowed(
    entries: QuerySet[Access], since: date | None = None, dataset: int | None = None, person: str = ""
) -> QuerySet[Access]:
    if since:
        entries = entries.filter(time__date__gte=since)
    if dataset is not None:
        entries = entries.filter(dataset=dataset)
    if person:
        name = str(User.objects.named(person) or person)
        entries = entries.filter(Q(actor=name) | Q(person=name))
    return entries


def as_csv(entries: QuerySet[Access]) -> Iterator[str]:
    """Oldest first. It reads in batches, since a cursor would stay open for as long as a download takes."""
    yield ",".join(COLUMNS) + "\r\n"
    last = 0
    while batch := list(
        entries.filter(pk__gt=last).order_by("pk").values_list("pk", *COLUMNS)[:LINES_AT_ONCE]
    ):
        text = io.StringIO()
        csv.writer(text).writerows(map(_cell, line[1:]) for line in batch)
        yield text.getvalue()
        last = batch[-1][0]


def as_download(entries: QuerySet[Access]) -> StreamingHttpResponse:
    return StreamingHttpResponse(as_csv(entries), CSV, headers=attachment("access-log.csv"))


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    # Of what users type, only a username starts a cell, and a spreadsheet would compute with these.
    return f"'{value}" if isinstance(value, str) and value.startswith(("+", "-", "@")) else value
