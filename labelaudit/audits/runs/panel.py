"""Admins name their panel. A name that they have not used before invites a new expert."""

import json
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import QuerySet

from labelaudit.accounts.forms import InviteExpertForm
from labelaudit.accounts.models import User
from labelaudit.accounts.people import experts_of
from labelaudit.audits.models import Dataset, Run
from labelaudit.jobs import files
from pipelines.errors import InputError

RATED_ITEMS = "rated-items.json"  # each original rater's name, case-folded -> the ids of their items


def known_experts(dataset: Dataset, admin: User) -> QuerySet[User]:
    return experts_of(admin, dataset.owner)


def find_or_invite(dataset: Dataset, admin: User, name: str) -> User:
    name = name.strip()
    if expert := known_experts(dataset, admin).filter(username__iexact=name).first():
        return expert
    if User.objects.filter(username__iexact=name, is_admin=True).exists():
        raise InputError(f"{name} is an admin and can see the given labels, so cannot sit on a panel.")
    invitation = InviteExpertForm({"username": name, "email": name if "@" in name else ""})
    if not invitation.is_valid():
        raise InputError(f"{name}: {next(iter(invitation.errors.values()))[0]}")
    return invitation.save(admin)


def original_raters(dataset: Dataset) -> list[str]:
    assert dataset.preview and dataset.roles
    return dataset.preview.classes.get(dataset.roles.rater or "", [])


def rater_accounts(dataset: Dataset, usernames: Mapping[str, str], panel: Sequence[User]) -> dict[str, int]:
    """`usernames` says which original raters are on the panel, and under what name."""
    if unknown := set(usernames) - set(original_raters(dataset)):
        raise InputError(f"The dataset has no rater {min(unknown)!r}.")
    accounts = {person.username.casefold(): person.pk for person in panel}
    for rater, name in usernames.items():
        if name and name.casefold() not in accounts:
            raise InputError(f"Rater {rater} is given as {name}, who is not on this panel.")
    return {rater: accounts[name.casefold()] for rater, name in usernames.items() if name}


def items_labelled_by(run: Run, person: User) -> list[UUID]:
    """The survey's items whose original rater has this person's name."""
    if not files.exists(run.scope, RATED_ITEMS):
        return []
    return list(map(UUID, json.loads(files.load(run.scope, RATED_ITEMS)).get(person.username.casefold(), [])))
