"""Tokens for the JSON API."""

import secrets
from datetime import timedelta

from django.utils import timezone
from django.utils.text import slugify

from labelaudit.accounts import log
from labelaudit.accounts.models import ApiToken, User, digest_of


class TokenExpired(Exception):
    pass


def create_token(admin: User, name: str, days: int | None = None) -> str:
    """Return the secret, which cannot be read again."""
    # The prefix lets secret scanners, and people, recognise a token that was pasted by mistake.
    secret = f"labelaudit_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=days) if days else None
    ApiToken.objects.create(user=admin, name=name, digest=digest_of(secret), expires_at=expires_at)
    log.record_own_change(admin, f"made the API token {slugify(name, True)}")
    return secret


def revoke(token: ApiToken) -> None:
    token.delete()
    log.record_own_change(token.user, f"revoked the API token {slugify(token.name, True)}")


def admin_with_token(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=digest_of(secret), user__is_active=True, user__is_admin=True)
    token = tokens.select_related("user").first()
    if token is None:
        log.record_failure("unknown API token", once=True)
        return None
    if token.is_expired:
        log.record_failure("expired API token", token.user, once=True)
        raise TokenExpired
    # By the day, so that a script that polls does not write on every request.
    if token.last_used_on != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(last_used_on=today)
    return token.user
