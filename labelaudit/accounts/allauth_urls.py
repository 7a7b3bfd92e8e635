"""The addresses that django-allauth looks up by name, so they have its names and no namespace.

Its own lists are not included: they would add sign-up, and resets that go round our links.
"""

from allauth.account.views import ReauthenticateView
from allauth.socialaccount.providers.openid_connect.views import callback
from django.contrib.auth.decorators import login_required
from django.urls import path

from labelaudit.accounts.sign_on import PROVIDER_ID
from labelaudit.accounts.views import second_factor
from labelaudit.accounts.views.signing_in import SignIn

OWN_PAGES = [
    ("confirm/", ReauthenticateView.as_view(template_name="accounts/confirm.html"), "account_reauthenticate"),
    ("confirm/code/", second_factor.ConfirmWithCode.as_view(), "mfa_reauthenticate"),
    ("second-factor/", second_factor.Overview.as_view(), "mfa_index"),
    ("second-factor/set-up/", second_factor.SetUp.as_view(), "mfa_activate_totp"),
    ("second-factor/remove/", second_factor.Remove.as_view(), "mfa_deactivate_totp"),
    ("recovery-codes/", second_factor.RecoveryCodes.as_view(), "mfa_view_recovery_codes"),
    ("recovery-codes/new/", second_factor.NewRecoveryCodes.as_view(), "mfa_generate_recovery_codes"),
]

urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="account_login"),
    path("sign-in/code/", second_factor.EnterCode.as_view(), name="mfa_authenticate"),
    path("sign-on/callback/", callback, {"provider_id": PROVIDER_ID}, name="openid_connect_callback"),
    *(path(f"me/{route}", login_required(view), name=name) for route, view, name in OWN_PAGES),
]
