"""The files that a run offers once its experts have finished."""

from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.text import slugify

from labelaudit.accounts.models import User
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.journal import record
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Bundle, Export
from labelaudit.jobs import files
from labelaudit.jobs.downloads import download

CSV = "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
EXPORTS = {
    "corrected.csv": CSV,
    "corrected.xlsx": XLSX,
    "traced.csv": CSV,
    "traced.xlsx": XLSX,
    "answers.csv": CSV,
    "rows.csv": CSV,
}
BUNDLE = "bundle.zip"


def export(run: Run, name: str) -> Analysis:
    return analyses.find_or_start(run.reviewed_run, Export(name))


def is_quick(run: Run, name: str) -> bool:
    """A large workbook takes minutes, and waits until it is wanted."""
    return EXPORTS[name] != XLSX or run.is_small


def prepare_exports(run: Run) -> None:
    """So that a click downloads at once."""
    for name in EXPORTS:
        if is_quick(run, name):
            export(run, name)


@transaction.atomic
def request_bundle(run: Run, admin: User) -> Analysis:
    if (latest := latest_bundle(run)) and latest.state == Analysis.State.RUNNING:
        return latest
    record(run, admin, "asked for the bundle")
    return analyses.start(run, Bundle(timezone.now()))


def latest_bundle(run: Run) -> Analysis | None:
    return analyses.asked_of(run, Bundle).first()


def hand_out(finished: Analysis, name: str, admin: User) -> StreamingHttpResponse:
    """An export or the bundle as a download, which the log notes."""
    assert finished.run
    record(finished.run, admin, f"downloaded {name}")
    content_type, save_as = EXPORTS.get(name, "application/zip"), download_name(finished.run, name)
    response = download(finished.scope, name, content_type=content_type, save_as=save_as)
    response["Content-Length"] = files.size(finished.scope, name)
    return response


def download_name(run: Run, name: str) -> str:
    return f"{slugify(run.dataset.name, allow_unicode=True)[:80] or 'dataset'}-run-{run.number}-{name}"
