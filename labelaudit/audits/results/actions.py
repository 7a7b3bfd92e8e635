"""The files that a run offers once its experts have finished."""

from hashlib import sha256
from pathlib import PurePath

from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.text import slugify

from labelaudit.accounts.models import User
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.journal import record
from labelaudit.audits.models import Analysis, Run
from labelaudit.audits.requests import Bundle, Export, WordReport
from labelaudit.audits.results.report import render_report
from labelaudit.jobs import files
from labelaudit.jobs.downloads import download
from pipelines.tables.formats.catalogue import own_ending

EXPORTS = (
    "corrected.csv",
    "corrected.xlsx",
    "changes.csv",
    "traced.csv",
    "traced.xlsx",
    "answers.csv",
    "rows.csv",
)
BUNDLE, WORD_REPORT = "bundle.zip", "report.docx"
CONTENT_TYPES = {
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".zip": "application/zip",
}


def own_export(run: Run) -> str | None:
    """The export that is the upload itself, under its own ending, if the format allows one."""
    assert run.dataset.preview
    ending = own_ending(run.dataset.preview.format, run.dataset.file_name)
    return ending and f"corrected.{ending}"


def export_names(run: Run) -> list[str]:
    """The user's own format comes first."""
    is_workbook = run.dataset.preview and run.dataset.preview.format == "workbook"
    return list(dict.fromkeys([own_export(run) or EXPORTS[bool(is_workbook)], *EXPORTS]))


def is_patch(run: Run, name: str) -> bool:
    """Whether this export is meant to be the upload itself. Only writing it shows if it can be."""
    assert run.dataset.preview
    own, is_text = own_export(run) or "", run.dataset.preview.format == "text"
    return name in (own, "corrected.csv" if is_text else own.removesuffix(".gz"))


def export(run: Run, name: str) -> Analysis:
    return analyses.find_or_start(run.reviewed_run, Export(name))


@transaction.atomic
def rewrite_export(run: Run, name: str) -> None:
    """One that is being written carries on."""
    run.dataset.locked()
    for written in analyses.asked_of(run.reviewed_run, Export, name).filter(state=Analysis.State.DONE):
        analyses.discard(written)
    analyses.start(run.reviewed_run, Export(name))


def prepare_exports(run: Run) -> None:
    """So that a click downloads at once. Converting a large table to a workbook waits until it is wanted."""
    for name in export_names(run):
        if run.is_small or is_patch(run, name) or not name.endswith(".xlsx"):
            export(run, name)


@transaction.atomic
def request_bundle(run: Run, admin: User) -> Analysis:
    run.dataset.locked()  # or a second click would discard the bundle that the first has just begun
    if (latest := latest_bundle(run)) and latest.state == Analysis.State.RUNNING:
        return latest
    record(run, admin, "asked for the bundle")
    return analyses.start(run, Bundle(timezone.now()))


def latest_bundle(run: Run) -> Analysis | None:
    return analyses.asked_of(run, Bundle).first()


def word_report(run: Run) -> Analysis:
    """Of the report as it is now."""
    return analyses.find_or_start(run, WordReport(sha256(render_report(run).encode()).hexdigest()))


def hand_out(finished: Analysis, name: str, admin: User) -> StreamingHttpResponse:
    """An export, the Word report or the bundle as a download, which the log notes."""
    assert finished.run
    record(finished.run, admin, f"downloaded {name}")
    content_type = CONTENT_TYPES.get(PurePath(name).suffix, "application/octet-stream")
    if name.endswith(".csv") and not (finished.result and finished.result.is_patched):
        content_type += "; charset=utf-8"
    save_as = download_name(finished.run, name)
    response = download(finished.scope, name, content_type=content_type, save_as=save_as)
    response["Content-Length"] = files.size(finished.scope, name)
    return response


def download_name(run: Run, name: str) -> str:
    return f"{slugify(run.dataset.name, allow_unicode=True)[:80] or 'dataset'}-run-{run.number}-{name}"
