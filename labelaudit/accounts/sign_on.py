"""Single sign-on by OpenID Connect.

An identity opens only the account that it was connected to, by a link or by someone signed in to that
account. So signing on makes no account, and neither a name nor an email address ever finds one.
"""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, ProviderException
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from labelaudit.accounts import links, log
from labelaudit.accounts.models import User, digest_of

PROVIDER_ID = "sign-on"


def start(request: HttpRequest, then: str = "/", **connect_to: int) -> HttpResponse:
    """Send the browser to the provider. Give a `link` or an `account` to connect whoever comes back."""
    if not settings.OIDC_ISSUER:
        raise Http404
    leaving = get_adapter().get_provider(request, PROVIDER_ID).redirect(request, "login", then, connect_to)
    if "Location" not in leaving:
        return leaving
    # A page and not a redirect, which the content security policy would stop after a form.
    response = render(request, "registration/leaving.html", {"address": leaving["Location"]})
    response["Refresh"] = f"0; url={leaving['Location']}"
    return response


class Provider(OpenIDConnectProvider):
    def extract_uid(self, data: dict[str, Any]) -> str:
        """With the issuer, since another provider may give the same subject to someone else."""
        claims = data.get("id_token", {})
        if not claims.get("sub") or data["userinfo"].get("sub") != claims["sub"]:
            raise ProviderException
        return digest_of(f"{claims['iss']} {claims['sub']}")

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, str]:
        """Of all that the provider says about a person, only what shows them which identity this is."""
        claims = data["userinfo"]
        return {"name": str(claims.get("preferred_username") or claims.get("email") or claims["sub"])}


class SignOnAdapter(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, provider: str = "", client_id: str = "") -> list[SocialApp]:
        app = SocialApp(
            provider=Provider.id,
            provider_id=PROVIDER_ID,
            client_id=settings.OIDC_CLIENT_ID,
            secret=settings.OIDC_CLIENT_SECRET,
            settings={"server_url": settings.OIDC_ISSUER, "oauth_pkce_enabled": True},
        )
        return [app] if settings.OIDC_ISSUER else []

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        connect_to = sociallogin.state["data"]
        if "link" in connect_to:
            _take_up_link(request, sociallogin, connect_to["link"])
        elif "account" in connect_to:
            if not request.user.is_authenticated or request.user.pk != connect_to["account"]:
                _refuse(request, "failed", "signed out while connecting")
            _refuse_if_taken(request, sociallogin, request.user)
            _connect(request, sociallogin, request.user)
            messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
            raise ImmediateHttpResponse(redirect("accounts:profile"))
        elif not sociallogin.is_existing:
            _refuse(request, "unknown", "unknown subject")
        elif not sociallogin.user.is_active:
            _refuse(request, "unknown", "deactivated account", sociallogin.user)

    def on_authentication_error(
        self, request: HttpRequest, provider: Provider, error: str, exception: Exception | None, **more: Any
    ) -> None:
        if exception:
            _refuse(request, "unreachable", f"no valid reply from the provider ({type(exception).__name__})")
        if "state" not in more["extra_context"]:
            _refuse(request, "failed", "unknown or expired state")
        _refuse(request, "failed", "cancelled" if error == AuthError.CANCELLED else "refused by the provider")


def _take_up_link(request: HttpRequest, sociallogin: SocialLogin, link_id: int) -> None:
    link = links.valid_link(pk=link_id)
    if link is None or link.user is None:
        _refuse(request, "failed", "the link no longer works")
    person = link.user
    _refuse_if_taken(request, sociallogin, person)
    with transaction.atomic():
        if links.use_up(link):
            person.set_unusable_password()  # a new one each time, which ends the account's sessions
            # Somebody else may have typed the old address, and it can ask for links.
            person.email = sociallogin.email_addresses[0].email if sociallogin.email_addresses else ""
            _connect(request, sociallogin, person)
            return
    _refuse(request, "failed", "the link no longer works")


def _refuse_if_taken(request: HttpRequest, sociallogin: SocialLogin, person: User) -> None:
    if sociallogin.is_existing and sociallogin.user != person:
        _refuse(request, "taken", "the identity belongs to another account", person)


@transaction.atomic
def _connect(request: HttpRequest, sociallogin: SocialLogin, person: User) -> None:
    """An account has one identity."""
    person.socialaccount_set.all().delete()  # type: ignore[attr-defined]
    person.links.all().delete()
    sociallogin.connect(request, person)
    log.record_own_change(person, "connected single sign-on")


def _refuse(request: HttpRequest, problem: str, detail: str, person: User | None = None) -> NoReturn:
    log.record_failure(f"single sign-on: {detail}", person, once=True)
    page = render(request, "registration/not_signed_on.html", {"problem": problem}, status=403)
    raise ImmediateHttpResponse(page)
