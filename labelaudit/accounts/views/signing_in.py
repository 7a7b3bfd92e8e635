"""Signing in and out, and the question that an open page asks about its session."""

from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.utils import get_next_redirect_url
from django.conf import settings
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from labelaudit.accounts import adapters, log, sessions, sign_on
from labelaudit.accounts.access import SignedInRequest
from labelaudit.accounts.forms import SignInForm


class SignIn(LoginView):
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not settings.PASSWORDS:
            raise PermissionDenied(f"This server takes no passwords. Sign in with {settings.OIDC_NAME}.")
        return super().post(request, *args, **options)

    def form_valid(self, form: Any) -> HttpResponse:
        return adapters.sign_in(self.request, form.get_user(), "a password", self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        if form.has_error(NON_FIELD_ERRORS, adapters.LOCKED):
            return render(self.request, "registration/locked.html", status=429)
        return super().form_invalid(form)


class SignOut(LogoutView):
    def post(self, request: Any, *args: Any, **options: Any) -> HttpResponse:
        person = request.user
        response = super().post(request, *args, **options)
        if person.is_authenticated:
            log.record(person, log.Action.SIGNED_OUT)
        return response


@login_not_required
@require_POST
def start_sign_on(request: HttpRequest) -> HttpResponse:
    return sign_on.start(request, get_next_redirect_url(request) or "/")


@login_required
@require_POST
@reauthentication_required
def connect_sign_on(request: SignedInRequest) -> HttpResponse:
    return sign_on.start(request, account=request.user.pk)


@login_required
@require_safe
def session(request: SignedInRequest) -> HttpResponse:
    """For idle.js. Signing in again changes the CSRF token, so a page that has waited needs the new one."""
    left = sessions.seconds_left(request) if settings.IDLE_SECONDS else settings.SESSION_COOKIE_AGE
    return JsonResponse({"account": request.user.pk, "seconds": left, "token": get_token(request)})
