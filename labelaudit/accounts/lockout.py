"""Failed sign-ins count against the account, not the address: a whole clinic may share one address."""

from typing import Any

from axes.utils import reset
from django.http import HttpRequest

from labelaudit.accounts.models import User


def account_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """One spelling for each account, so that changing the case buys no further guesses."""
    return _counted_as(str((credentials or request.POST).get("username", "")))


def unlock(user: User) -> None:
    reset(username=_counted_as(user.username))


def _counted_as(username: str) -> str:
    # Through upper case, as PostgreSQL compares: it takes a dotless i for an i.
    return User.normalize_username(username).strip().upper().lower()
