"""Admins name their panel. A name that they have not used before invites a new expert."""

import json
from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from django.db.models import Q, QuerySet

from labelaudit.accounts.forms import InviteExpertForm
from labelaudit.accounts.models import User, name_key
from labelaudit.accounts.people import experts_of
from labelaudit.audits.access import seated_experts
from labelaudit.audits.models import Dataset, Run
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.roles.record import Roles

RATED_ITEMS = "rated-items.json"  # each original rater's name, as a key -> the ids of their items


def known_experts(dataset: Dataset, admin: User) -> QuerySet[User]:
    """Also a colleague's experts who have sat on this dataset's panels, while it is shared with them."""
    colleagues = experts_of(*dataset.shared_with.all()).filter(pk__in=seated_experts(dataset))
    return User.objects.filter(Q(pk__in=experts_of(admin, dataset.owner)) | Q(pk__in=colleagues))


def is_known(dataset: Dataset, admin: User, name: str) -> bool:
    person = User.objects.named(name)
    return person is not None and known_experts(dataset, admin).contains(person)


def find_or_invite(dataset: Dataset, admin: User, name: str) -> User:
    name = name.strip()
    person = User.objects.named(name)
    if person and known_experts(dataset, admin).contains(person):
        return person
    if person and person.is_admin:
        raise InputError(f"{name} is an admin and can see the given labels, so cannot sit on a panel.")
    invitation = InviteExpertForm({"username": name, "email": name if "@" in name else ""})
    if not invitation.is_valid():
        raise InputError(f"{name}: {next(iter(invitation.errors.values()))[0]}")
    return invitation.save(admin)


def original_raters(dataset: Dataset, roles: Roles | None = None) -> list[str]:
    roles = roles or dataset.roles
    assert dataset.preview and roles
    return dataset.preview.classes.get(roles.rater or "", [])


def last_rater_accounts(dataset: Dataset) -> dict[str, int]:
    """Who each original rater was last said to be."""
    assert dataset.roles
    runs = dataset.audits_so_far().only("dataset", "roles", "rater_experts")
    return next((run.rater_experts for run in runs if run.roles.rater == dataset.roles.rater), {})


def rater_accounts(dataset: Dataset, admin: User, usernames: Mapping[str, str]) -> dict[str, int]:
    """`usernames` says who some original raters are, or with "" that they are nobody. The rest stay."""
    if unknown := set(usernames) - set(original_raters(dataset)):
        raise InputError(f"The dataset has no rater {min(unknown)!r}.")
    last = last_rater_accounts(dataset)
    accounts = {rater: account for rater, account in last.items() if rater not in usernames}
    for rater, name in usernames.items():
        if name:
            person = User.objects.named(name)
            if not person or not (
                person.pk == last.get(rater) or known_experts(dataset, admin).contains(person)
            ):
                raise InputError(
                    f"Rater {rater} is given as {name}, who is not on this panel or an earlier one."
                )
            accounts[rater] = person.pk
    return accounts


def barred_accounts(run: Run, rated: Mapping[str, list[UUID]]) -> dict[UUID, list[int]]:
    """For each item, the accounts of whoever gave its label: as the admin has said, or else by name."""
    accounts = defaultdict(list)
    for name, account in User.objects.filter(is_admin=False).values_list("username", "pk"):
        accounts[name_key(name)].append(account)
    accounts |= {name_key(rater): [account] for rater, account in run.rater_experts.items()}
    return {item: accounts[name_key(rater)] for rater, items in rated.items() for item in items}


def items_labelled_by(run: Run, person: User) -> list[UUID]:
    if not files.exists(run.scope, RATED_ITEMS):
        return []
    stored = json.loads(files.load(run.scope, RATED_ITEMS))
    barred = barred_accounts(run, {rater: list(map(UUID, items)) for rater, items in stored.items()})
    return [item for item, accounts in barred.items() if person.pk in accounts]
