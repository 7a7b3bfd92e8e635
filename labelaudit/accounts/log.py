"""Writes the access log. Nothing that is passed in here may hold a cell's value or a dataset's name."""

from datetime import timedelta
from typing import Protocol
from urllib.parse import quote

from allauth.core import context
from django.utils import timezone

from labelaudit.accounts.models import Access, User

Action = Access.Action
REPEATS_JOINED = timedelta(minutes=5)


class Owned(Protocol):
    """A dataset."""

    @property
    def pk(self) -> int: ...

    @property
    def owner(self) -> object: ...


def record(
    actor: User | None,
    action: Action,
    detail: str = "",
    *,
    person: User | None = None,
    dataset: Owned | None = None,
) -> None:
    """`person` is whose account it concerns. There is no `actor` where nobody is signed in."""
    Access.objects.create(
        actor=str(actor or ""),
        action=action,
        detail=detail,
        person=str(person or ""),
        dataset=dataset.pk if dataset else None,
        owner=str(dataset.owner) if dataset else "",
        address=_address(),
    )


def record_own_change(person: User, detail: str) -> None:
    record(person, Action.ACCOUNT, detail, person=person)


def is_repeat(actor: User | None, action: Action, detail: str, person: User | None = None) -> bool:
    """Lets a page that polls, or an expert who answers every few seconds, write one line and not hundreds."""
    return Access.objects.filter(
        time__gt=timezone.now() - REPEATS_JOINED,
        actor=str(actor or ""),
        action=action,
        detail=detail,
        person=str(person or ""),
        address=_address(),
    ).exists()


def record_failure(detail: str, person: User | None = None, *, once: bool = False) -> None:
    """`once` is for attempts that no limit slows down. A typed name is never kept: it may be a password."""
    if not (once and is_repeat(None, Action.FAILED, detail, person)):
        record(None, Action.FAILED, detail, person=person)


def _address() -> str:
    request = context.request
    return quote(request.META.get("REMOTE_ADDR", ""), safe=":")[:45] if request else ""
