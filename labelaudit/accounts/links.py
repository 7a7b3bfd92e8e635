"""Expiring links that open an account without mail. Each function returns a path on this site."""

import secrets
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from labelaudit.accounts import log
from labelaudit.accounts.models import Link, User, digest_of
from labelaudit.accounts.reach import may_set_password

INVITATION_LIFETIME = timedelta(days=7)
RESET_LIFETIME = timedelta(hours=24)


def first_admin_link() -> str | None:
    """A link that makes the first admin, or None once there is one. Earlier links stop working."""
    Link.objects.filter(purpose=Link.Purpose.FIRST_ADMIN).delete()
    if User.objects.filter(is_admin=True).exists():
        return None
    log.record(None, log.Action.LINK, "for the first admin")
    return _make(Link.Purpose.FIRST_ADMIN, None, RESET_LIFETIME)


def password_link(user: User, by: User | None = None, *, mailed: bool = False) -> str:
    """Lets the holder choose how the account signs in: an invitation or a reset."""
    way = ", mailed" if mailed else "" if by else ", at the server"
    log.record(by, log.Action.LINK, ("invitation" if user.is_invited else "reset") + way, person=user)
    # Until the person accepts, their address is one that the inviter typed.
    holder = user.invited_by if mailed and user.is_invited else by
    return _make(Link.Purpose.PASSWORD, user, password_link_lifetime(user), made_by=holder)


def password_link_lifetime(user: User) -> timedelta:
    return INVITATION_LIFETIME if user.is_invited else RESET_LIFETIME


def sign_in_link(user: User, *, reusable: bool = False) -> str:
    """Signs the holder in. A reusable link lets one browser change roles in the demo."""
    log.record(None, log.Action.LINK, "to sign in, at the server", person=user)
    return _make(Link.Purpose.SIGN_IN, user, RESET_LIFETIME, reusable=reusable)


def join_link(admin: User) -> str:
    """Lets an expert who already has an account agree to sit on this admin's panels."""
    log.record(admin, log.Action.LINK, "to join their panels")
    return _make(Link.Purpose.JOIN, admin, INVITATION_LIFETIME)


def find_link(token: str) -> Link | None:
    return valid_link(digest=digest_of(token))


def valid_link(**identity: int | str) -> Link | None:
    links = Link.objects.filter(**identity, expires_at__gt=timezone.now())
    link = links.exclude(user__is_active=False).select_related("user", "made_by").first()
    if link and link.user and link.made_by and not may_set_password(link.made_by, link.user):
        return None
    return link


def use_up(link: Link) -> bool:
    """False if another request was first. Call it in the transaction that does the link's work, before it."""
    if not (link.reusable or Link.objects.filter(pk=link.pk).delete()[0] == 1):
        return False
    if link.purpose == Link.Purpose.PASSWORD and link.user and not link.user.is_invited:
        source = "that they had made" if link.made_by else "that was mailed or made at the server"
        log.record(link.made_by, log.Action.RESET, f"by a link {source}", person=link.user)
    return True


def _make(purpose: Link.Purpose, user: User | None, lifetime: timedelta, **more: bool | User | None) -> str:
    now = timezone.now()
    Link.objects.filter(expires_at__lte=now).delete()
    token = secrets.token_urlsafe(24)
    Link.objects.create(
        digest=digest_of(token), purpose=purpose, user=user, expires_at=now + lifetime, **more
    )
    # In the query, not the path, because Django logs the path of every failed request.
    return f"{reverse('accounts:link')}?token={token}"
