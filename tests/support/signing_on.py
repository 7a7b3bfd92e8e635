"""An OpenID provider on loopback, and an authenticator app."""

import base64
import time

import pytest
import requests
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


class Provider:
    def __init__(self, url):
        self.url = url

    def describe(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def reply(self, leaving, subject):
        """The address that the provider sends `subject` back to, after our page `leaving`."""
        authorise = leaving["Refresh"].partition("url=")[2]
        return requests.post(authorise, {"sub": subject}, allow_redirects=False).headers["Location"]


@pytest.fixture(scope="session")
def provider_port():
    from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread() as server:
            yield server.server_port


@pytest.fixture
def provider(provider_port, settings):
    """Turns single sign-on on."""
    settings.OIDC_ISSUER = f"http://127.0.0.1:{provider_port}"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "labelaudit", "not a secret"
    settings.OIDC_NAME = "Example Clinic"
    return Provider(settings.OIDC_ISSUER)


def code_of(key, seconds_from_now=0):
    """By another implementation than the server's."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + seconds_from_now).decode()
