"""Gather what experts would get, and put it through the leak screen."""

from contextlib import suppress
from dataclasses import replace

from labelaudit.audits.datasets.files import image_ids, load_pictures, open_images
from labelaudit.audits.models import Dataset, ImageSet
from labelaudit.audits.records import Screening
from pipelines.errors import InputError
from pipelines.inputs.images.archive import check_archive, pictures_by_row
from pipelines.inputs.images.summary import Picture
from pipelines.inputs.kinds import Input
from pipelines.roles.leak_record import Leak
from pipelines.roles.leaks import screen_columns, screen_images
from pipelines.roles.record import Roles
from pipelines.roles.visit_leaks import screen_course, screen_visits
from pipelines.roles.visit_order import VisitOrder, order_visits
from pipelines.tables.table import Table

Pictures = list[list[Picture]]  # those of each row


def screen(
    dataset: Dataset,
    table: Table,
    roles: Roles,
    kind: Input,
    images: ImageSet | None,
    pictures: Pictures,
    order: VisitOrder | None = None,
) -> Screening:
    """Hidden features are screened too, and what is no feature only because it fixes a label: experts may
    need it to judge. Other opinions are never on offer."""
    assert dataset.proposal
    leaks = screen_columns(table, listed_columns(table, roles, kind), roles)
    if pictures and (leak := screen_images(table, pictures, roles)):
        leaks.append(leak)
    decided = {verdict.column for verdict in dataset.verdicts if verdict.covers(roles.labels)}
    hidden = {*roles.features, *dataset.proposal.giveaways, *decided}
    hidden -= {*roles.shown, *roles.labels, *roles.opinions, *kind.bundled(roles.features)}
    withheld = screen_columns(table, [name for name in table.names if name in hidden], roles)
    screening = Screening(roles.labels, leaks, images.matching if images else "", withheld)
    if order is None:
        return screening
    unseen = [
        name for name in table.names if name in hidden & {*decided, *(leak.column for leak in withheld)}
    ]
    leaks = _joined(leaks, screen_visits(table, order, listed_columns(table, roles, kind), roles))
    leaks += filter(None, [screen_course(table, order, roles)])
    withheld = _joined(withheld, screen_visits(table, order, unseen, roles))
    return replace(screening, leaks=leaks, withheld=withheld, visits_by=order.by)


def _joined(own: list[Leak], across: list[Leak]) -> list[Leak]:
    """One finding for each column, since it is shown or hidden at every visit alike."""
    found = {leak.column: leak for leak in own}
    for leak in across:
        if (other := found.get(leak.column)) and other.label == leak.label:
            both = replace(leak, reason=f"{other.reason}; and {leak.reason}")
            leak = replace(other, in_visits=True) if other.reason in leak.reason else both
        found[leak.column] = leak
    return list(found.values())


def visits_of(table: Table, roles: Roles, kind: Input) -> VisitOrder | None:
    """None if an item would have nothing to show of them."""
    order = order_visits(table, roles) if roles.group and listed_columns(table, roles, kind) else None
    return order if order and order.totals.max() > 1 else None


def listed_columns(table: Table, roles: Roles, kind: Input) -> list[str]:
    """In the order of the table."""
    listed = set(roles.listed(kind))
    return [name for name in table.names if name in listed]


def newest_images(dataset: Dataset, table: Table) -> tuple[ImageSet | None, Pictures]:
    for images in dataset.usable_images().reverse():
        ids = image_ids(images, table)
        index = None if images.is_pending else load_pictures(images)
        if index is None:  # a quick run can overtake the check, and must not open without the images
            with suppress(*[InputError] * images.is_pending), open_images(images) as archive:
                index = check_archive(archive, ids)[1]
        if index is not None:
            return images, pictures_by_row(index, ids)
    return None, []
