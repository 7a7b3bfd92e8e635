"""How django-allauth signs people in here. It counts failed attempts and asks for the second factor."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.account.utils import perform_login
from allauth.core import context
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from labelaudit.accounts import log
from labelaudit.accounts.models import User, name_key

LOCKED = "too_many_login_attempts"
SIGN_ON = "single sign-on"
# Keys of the session.
SIGNED_IN_WITH = "signed_in_with"
SIGNED_IN_AT = "signed_in_at"


def sign_in(request: HttpRequest, person: User, way: str, then: str = "/") -> HttpResponse:
    """The only way in besides single sign-on, so that nothing skips the second factor or the log."""
    if request.user.is_authenticated:
        logout(request)
    return perform_login(request, person, redirect_url=then, signal_kwargs={"way": way})


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        LOCKED: "Too many wrong attempts. Try again in 15 minutes.",
        "incorrect_password": "This password is wrong.",
    }

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """Attempts count against the account's present password, under any spelling and from any address."""
        name = credentials["username"]
        person = User.objects.named(name)
        try:
            super().pre_authenticate(request, username=f"{name_key(name)} {person and person.password}")
        except ValidationError:
            log.record_failure("locked after too many wrong passwords", person, once=True)
            raise

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        person = User.objects.named(credentials["username"])
        if person is None:
            log.record_failure("unknown username")
        else:
            log.record_failure("wrong password" if person.is_active else "deactivated account", person)

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        way = options["signal_kwargs"].get("way", SIGN_ON)
        request.session.update({SIGNED_IN_WITH: way, SIGNED_IN_AT: time.time()})
        codes = [step["type"] for step in get_authentication_records(request, user) if "type" in step]
        if codes:
            way += " and a code" if codes[-1] == Authenticator.Type.TOTP else " and a recovery code"
        log.record(user, log.Action.SIGNED_IN, f"with {way}")
        return super().post_login(request, user, **options)

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Before a change to how one signs in, unless one has only just done so or has nothing to repeat."""
        request = context.request
        since = time.time() - request.session.get(SIGNED_IN_AT, 0)
        is_fresh = since < settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
        return not is_fresh and bool(self.get_reauthentication_methods(request.user))

    def add_message(self, *args: Any, **options: Any) -> None:
        """Our pages say what has happened in their own words."""


class CodeAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "This code is wrong, too old or already used. Wait for the next one.",
    }

    def get_totp_label(self, user: User) -> str:
        return user.username


def has_second_factor(person: User) -> bool:
    return Authenticator.objects.filter(user=person, type=Authenticator.Type.TOTP).exists()
