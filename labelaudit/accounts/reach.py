"""Whose account an admin can open.

Whoever can set an account's password can see all that the account sees. So an admin can set one only
where there is nothing behind it that they cannot see anyway.
"""

from collections.abc import Collection

from django.conf import settings
from django.utils.module_loading import import_string

from labelaudit.accounts.models import User


def experts_beyond(admin: User) -> set[int]:
    """The ids of the experts who sit on a panel of a dataset that is closed to the admin."""
    return import_string(settings.ACCOUNTS_EXPERTS_BEYOND)(admin)


def may_set_password(admin: User, person: User, beyond: Collection[int] | None = None) -> bool:
    """Pass `experts_beyond(admin)` when asking about many people."""
    if person.invited_by_id != admin.pk or not (person.is_active and admin.is_active):
        return False
    if person.is_admin:
        # An admin has no data before accepting, since datasets cannot be shared with an invitation.
        return person.is_invited
    return not person.joined.all() and person.pk not in (experts_beyond(admin) if beyond is None else beyond)
