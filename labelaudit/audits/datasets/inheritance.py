"""What a new version takes over from the one before, once a worker has its file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from labelaudit.audits.datasets.files import load_dictionary
from labelaudit.audits.models import Dataset
from pipelines.errors import InputError
from pipelines.roles.preview import list_classes
from pipelines.tables.options import ReadOptions
from pipelines.tables.table import Table
from pipelines.versions.inheritance import inherit_roles
from pipelines.versions.matching import same_column

INHERITED_FIELDS = ("roles", "display", "verdicts", "read_options")
Reader = Callable[[ReadOptions], Table]


def read_like(earlier: Dataset, options: ReadOptions, read: Reader) -> Table:
    """The file may have been saved in another way, so the earlier answers count only where needed."""
    assert earlier.roles
    labels = earlier.roles.labels
    said = replace(earlier.read_options, skip_lines=(), keep_lines=())
    placed = replace(options, sheet=said.sheet, header=said.header, decimal=said.decimal)
    attempts = [placed, said, replace(said, sheet=None), replace(placed, sheet=None, header=None)]
    for attempt in {repr(each): each for each in attempts}.values():
        with suppress(InputError):
            table = read(attempt)
            is_garbled = table.is_encoding_guessed and said.encoding
            if not is_garbled and all(same_column(name, table) for name in labels):
                return table
    return read(options)


def inherit(dataset: Dataset, earlier: Dataset, table: Table) -> None:
    """Set the roles and all that goes by column. They count as confirmed if they fit the table."""
    assert dataset.preview and earlier.preview and earlier.proposal and earlier.roles
    names = {name: same_column(name, table) for name in earlier.preview.names}
    before = replace(earlier.proposal, roles=earlier.roles)
    dataset.proposal, problem = inherit_roles(table, dataset.input, before, names, earlier.preview.classes)
    roles = dataset.proposal.roles
    for about in dataset.preview.columns:
        if about.name in roles.labels and not about.classes:
            with suppress(InputError):  # then it is the problem
                list_classes(table, about)
    if earlier.proposal.roles.near_copies and not earlier.roles.near_copies:
        roles = replace(roles, near_copies=False)
    dataset.roles, dataset.read_options = None if problem else roles, table.options
    described = {about.name: about.display for about in earlier.preview.columns}
    typed = {
        names.get(name) or name: one for name, one in earlier.display.items() if one != described.get(name)
    }
    dataset.display = {
        about.name: about.display for about in dataset.preview.columns if about.display
    } | typed
    # Other images, and what other words show, are screened anew.
    same_words = load_dictionary(dataset) == load_dictionary(earlier)
    dataset.verdicts = [
        one for one in earlier.verdicts if one.column is not None and (same_words or not one.show)
    ]
    if problem:
        dataset.preview.remarks.insert(0, f"{problem} So please check the roles below.")
    if dataset.reading == 1 and (earlier.read_options.skip_lines or earlier.read_options.keep_lines):
        dataset.roles = None
        remark = f"In version {earlier.version} you skipped or kept lines by number. Check which apply here."
        dataset.preview.remarks.insert(0, remark)
