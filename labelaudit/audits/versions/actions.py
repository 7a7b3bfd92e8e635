"""Add a version to a dataset, and delete one without harm to the others."""

import re
from collections.abc import Iterable

from django.core.files import File
from django.db import transaction

from labelaudit.accounts.models import User
from labelaudit.audits.access import visible_datasets
from labelaudit.audits.analyses import actions as analyses
from labelaudit.audits.datasets import actions as datasets
from labelaudit.audits.datasets.examples import copy_examples
from labelaudit.audits.datasets.files import DICTIONARY, INHERITED, load_table
from labelaudit.audits.journal import record
from labelaudit.audits.models import Dataset
from labelaudit.audits.requests import Changes
from labelaudit.jobs import files
from pipelines.errors import InputError


def newest_version(dataset: Dataset, admin: User) -> Dataset:
    """The one that a new version follows. It gets the decisions of all, so all must be the admin's to see."""
    newest = dataset.later_versions().last() or dataset
    if not visible_datasets(admin).filter(pk=newest.pk).exists():
        raise InputError("This dataset has a newer version, which is not shared with you.")
    if not newest.newest_confirmed:
        raise InputError("Confirm this dataset's columns first, so that a new version can take them over.")
    return newest


def add_version(
    dataset: Dataset,
    admin: User,
    file_name: str,
    content: bytes | Iterable[bytes],
    dictionary: File | None = None,
) -> Dataset:
    newest_version(dataset, admin)

    def follow(new: Dataset) -> None:
        before = newest_version(dataset, admin).locked()
        if before.later_versions().exists():
            raise InputError("Another version has just been uploaded. Look at that one first.")
        settled = before.newest_confirmed
        assert settled
        new.lineage, new.version = before.lineage or before.pk, before.version + 1
        new.owner, new.input = before.owner, settled.input
        new.name = f"{re.sub(r' [(]version [0-9]+[)]$', '', before.name)[:180]} (version {new.version})"
        new.read_options = settled.read_options.for_another_file()
        if before.dictionary_name and not dictionary:
            new.dictionary_name = before.dictionary_name
            files.save(new.scope, DICTIONARY, files.load(before.scope, DICTIONARY))
        new.save()
        new.shared_with.set(before.shared_with.all())
        copy_examples(before, new)
        record(before, admin, f"uploaded version {new.version}")

    return datasets.create_dataset(admin, file_name, content, dictionary=dictionary, set_up=follow)


def delete_version(dataset: Dataset) -> None:
    """Later versions keep its decisions on the rows that they have, and nothing else of it."""
    bequests = {heir: _bequest(dataset, heir) for heir in dataset.later_versions()}
    with transaction.atomic():
        datasets.delete_dataset(dataset)
        for heir in dataset.later_versions().select_for_update(no_key=True):
            if bequest := bequests.get(heir):
                files.save(heir.scope, INHERITED, bequest)
            for comparison in analyses.asked_of(heir, Changes):
                analyses.discard(comparison)
            record(heir, None, f"lost version {dataset.version}, which was deleted")


def _bequest(dataset: Dataset, heir: Dataset) -> bytes | None:
    from labelaudit.audits.runs import carried, earlier  # they need pandas, which most requests do without

    if heir.roles is None:
        return None
    found = [one for one in earlier.decisions_for(dataset, load_table(heir), heir.roles) if one.row >= 0]
    return carried.PACKED.dump_json([*earlier.inherited(heir), *found]) if found else None
