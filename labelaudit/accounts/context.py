from django.conf import settings
from django.http import HttpRequest


def signing_in(request: HttpRequest) -> dict[str, object]:
    """What the operator has chosen, for every template."""
    return {
        "sign_on": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "passwords": settings.PASSWORDS,
        "totp": settings.TOTP,
        "idle_seconds": settings.IDLE_SECONDS,
    }
