"""A comparison, as far as one admin may see it."""

from dataclasses import replace

from django.http import HttpResponseBase

from labelaudit.accounts.models import User
from labelaudit.audits.access import visible_datasets
from labelaudit.audits.datasets.changes import changes_of
from labelaudit.audits.models import Analysis, Dataset
from labelaudit.audits.requests import Changes, ChangesFound
from labelaudit.jobs import files
from labelaudit.jobs.downloads import CSV, download


def sees_version_before(dataset: Dataset, admin: User) -> bool:
    before = dataset.last_confirmed
    return before is not None and visible_datasets(admin).filter(pk=before.pk).exists()


def changed_rows(dataset: Dataset, admin: User) -> HttpResponseBase | None:
    """The download, if there is one for them."""
    if not (dataset.roles and sees_version_before(dataset, admin)):
        return None
    scope, save_as = changes_of(dataset).scope, f"version-{dataset.version}-changed-rows.csv"
    if not files.exists(scope, Changes.file):
        return None
    return download(scope, Changes.file, content_type=CSV, save_as=save_as)


def changes_for(comparison: Analysis, admin: User) -> ChangesFound | None:
    """Sharing one version shows nothing of another's rows but their number."""
    found: ChangesFound | None = comparison.result if comparison.is_done else None
    if found and found.differences and not sees_version_before(comparison.dataset, admin):
        rows = found.differences.rows and replace(found.differences.rows, gone_ids=[], examples=[])
        return replace(found, differences=replace(found.differences, gone_columns=[], rows=rows))
    return found
