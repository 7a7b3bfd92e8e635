"""What the operator demands of a session: activity, single sign-on, a second factor. By default, nothing."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from labelaudit.accounts import log
from labelaudit.accounts.adapters import SIGN_ON, SIGNED_IN_WITH, has_second_factor
from labelaudit.accounts.models import User

ACTIVE_AT = "active_at"
# The session is not written on every request, so it may end this share of the idle time early.
SLACK = 0.02
OPEN_WITHOUT_SECOND_FACTOR = {
    "account_reauthenticate",
    "accounts:link",
    "accounts:session",
    "accounts:sign_out",
    "mfa_activate_totp",
    "openid_connect_callback",
}


class SessionRules(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable, *arguments: Any) -> HttpResponse | None:
        has_rules = settings.IDLE_SECONDS or not settings.PASSWORDS or settings.TOTP == "required"
        person = request.user
        if not (has_rules and person.is_authenticated):
            return None
        if why := _reason_to_end(request):
            _end(request, person, why)
            return None
        is_due = settings.IDLE_SECONDS and seconds_left(request) < (1 - SLACK) * settings.IDLE_SECONDS
        if is_due and not _is_automatic(request):
            request.session[ACTIVE_AT] = time.time()
        assert request.resolver_match
        is_open = request.resolver_match.view_name in OPEN_WITHOUT_SECOND_FACTOR
        if settings.TOTP == "required" and not (is_open or has_second_factor(person)):
            return redirect("mfa_activate_totp")
        return None


def seconds_left(request: HttpRequest) -> float:
    return request.session.setdefault(ACTIVE_AT, time.time()) + settings.IDLE_SECONDS - time.time()


def _reason_to_end(request: HttpRequest) -> str:
    if not settings.PASSWORDS and request.session.get(SIGNED_IN_WITH) != SIGN_ON:
        return "because passwords were turned off"
    return "after a time without activity" if settings.IDLE_SECONDS and seconds_left(request) <= 0 else ""


def _is_automatic(request: HttpRequest) -> bool:
    """A page that updates itself does not show that anybody is there."""
    return request.method == "GET" and ("HX-Request" in request.headers or "X-Idle" in request.headers)


def _end(request: HttpRequest, person: User, why: str) -> None:
    """The view then meets a visitor, and sends them to sign in."""
    log.record(person, log.Action.SIGNED_OUT, why)
    logout(request)
    if "text/html" in request.headers.get("Accept", ""):
        messages.info(request, f"You were signed out {why}.")
