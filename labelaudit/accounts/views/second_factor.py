"""django-allauth's pages for TOTP and recovery codes, with our templates and a line in the access log."""

from typing import Any

from allauth.mfa.base import views as base
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse

from labelaudit.accounts import log


class EnterCode(base.AuthenticateView):
    template_name = "registration/code.html"

    def post(self, request: HttpRequest) -> HttpResponse:
        if "code" not in request.POST:
            raise Http404  # the library would take it for a passkey
        return super().post(request)

    def form_invalid(self, form: Any) -> HttpResponse:
        _record_failure(form)
        return super().form_invalid(form)


class ConfirmWithCode(base.ReauthenticateView):
    template_name = "accounts/confirm.html"

    def form_invalid(self, form: Any) -> HttpResponse:
        _record_failure(form)
        return super().form_invalid(form)


class Overview(base.IndexView):
    template_name = "accounts/second_factor.html"


class SetUp(totp.ActivateTOTPView):
    template_name = "accounts/second_factor_setup.html"

    def get_form(self) -> Any:
        if settings.TOTP == "off":
            raise Http404
        return super().get_form()

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        # Uses the code up, so that somebody who saw it cannot sign in with it.
        app = Authenticator.objects.get(user=form.user, type=Authenticator.Type.TOTP)
        app.wrap().validate_code(form.cleaned_data["code"])
        log.record_own_change(self.request.user, "set up a second factor")
        return response


class Remove(totp.DeactivateTOTPView):
    """Where a second factor is required, the next page sets up a new one."""

    template_name = "accounts/second_factor_removal.html"

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        log.record_own_change(self.request.user, "removed the second factor")
        messages.success(self.request, "The app and your recovery codes no longer work.")
        return response


class RecoveryCodes(recovery.ViewRecoveryCodesView):
    template_name = "accounts/recovery_codes.html"


class NewRecoveryCodes(recovery.GenerateRecoveryCodesView):
    template_name = "accounts/recovery_codes_new.html"

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        log.record_own_change(self.request.user, "made new recovery codes")
        return response


def _record_failure(form: Any) -> None:
    if form.has_error("code", "incorrect_code"):
        log.record_failure("wrong, old or used code", form.user)
    elif not form.has_error("code", "required"):
        log.record_failure("locked after too many wrong codes", form.user, once=True)
