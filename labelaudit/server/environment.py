"""Refuses settings that would otherwise fail much later, and far from their cause."""

import os
import re

from django.core.exceptions import ImproperlyConfigured

SECONDS = (r"(?=.*[1-9])\d*\.?\d+", "a positive number")
WHOLE = (r"[1-9][0-9]{0,4}", "a whole number from 1 to 99999")
EXPECTED = {
    "LABELAUDIT_URL": (r"https?://[^/@?#\s]+/?", "like https://labelaudit.example.org, without a path"),
    "LABELAUDIT_SECRET_KEY": (r".{32,}", "long and random: make one with `openssl rand -hex 32`"),
    "DATABASE_URL": (r"(postgres|postgresql|sqlite)://.+", "like postgres://user:password@host/database"),
    "REDIS_URL": (r"rediss?://.+", "like redis://host:6379/0"),
    "EMAIL_URL": (r"(smtp(\+tls|\+ssl)?|consolemail)://.*", "like smtp+tls://user:password@host:587"),
    "LABELAUDIT_LEASE_SECONDS": SECONDS,
    "LABELAUDIT_SWEEP_SECONDS": SECONDS,
    # Only TLS shows that a reply comes from the provider.
    "LABELAUDIT_OIDC_ISSUER": (
        r"(https://[^/@?#\s]+|http://(localhost|127\.0\.0\.1)(:\d+)?)(/[^?#\s]*)?",
        "an https address, like https://login.example.org/realms/clinic",
    ),
    "LABELAUDIT_PASSWORDS": ("on|off", "on or off"),
    "LABELAUDIT_TOTP": ("off|optional|required", "off, optional or required"),
    "LABELAUDIT_IDLE_MINUTES": WHOLE,
    "LABELAUDIT_TOKEN_DAYS": WHOLE,
}
SIGN_ON = ("LABELAUDIT_OIDC_ISSUER", "LABELAUDIT_OIDC_CLIENT_ID", "LABELAUDIT_OIDC_CLIENT_SECRET")


def check_environment() -> None:
    for name, (pattern, description) in EXPECTED.items():
        value = os.environ.get(name)
        if value and not re.fullmatch(pattern, value):
            # The value stays out of the message, since several of these hold passwords.
            raise ImproperlyConfigured(f"{name} must be {description}.")
    missing = [name for name in SIGN_ON if not os.environ.get(name)]
    if missing and len(missing) < len(SIGN_ON):
        raise ImproperlyConfigured(f"Single sign-on also needs {' and '.join(missing)}.")
    if missing and os.environ.get("LABELAUDIT_PASSWORDS") == "off":
        raise ImproperlyConfigured(
            f"LABELAUDIT_PASSWORDS=off needs single sign-on: set {', '.join(SIGN_ON)}."
        )
