"""Failed sign-ins count against the account, not the address: a whole clinic may share one address."""

from typing import Any

from axes.utils import reset
from django.http import HttpRequest

from labelaudit.accounts.models import User, name_key


def account_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """One spelling for each account, so that changing the case buys no further guesses."""
    return name_key(str((credentials or request.POST).get("username", "")))


def unlock(user: User) -> None:
    reset(username=name_key(user.username))
