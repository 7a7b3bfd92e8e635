"""Settings come from the environment; docs/deployment.md lists the variables."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from labelaudit.server.environment import check_environment
from labelaudit.server.home import open_home, stored_secret

check_environment()
env = environ.Env()
PACKAGE = Path(__file__).parent
HOME = open_home()

DEBUG = env.bool("LABELAUDIT_DEBUG", False)
# Not through `env`, which takes a leading $ for the name of another variable.
SECRET_KEY = os.environ.get("LABELAUDIT_SECRET_KEY") or stored_secret(HOME)
SITE_URL = (env.str("LABELAUDIT_URL", "") or "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
TIME_ZONE = env.str("LABELAUDIT_TIME_ZONE", "UTC")
USE_I18N = False

INSTALLED_APPS = [
    "labelaudit.accounts",
    "labelaudit.audits",
    "labelaudit.jobs",
    "surveys",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "labelaudit.server.middleware.no_store",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "labelaudit.server.middleware.refuse_unusable",
    "labelaudit.server.middleware.local_time",
    "django_htmx.middleware.HtmxMiddleware",
    "labelaudit.server.middleware.whole_page_follows",
    "allauth.account.middleware.AccountMiddleware",
    "labelaudit.accounts.sessions.SessionRules",
    "labelaudit.access_log.requests.log_requests",
]
ROOT_URLCONF = "labelaudit.urls"
WSGI_APPLICATION = "labelaudit.wsgi.application"

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates"],  # in a wheel, in a checkout
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "labelaudit.accounts.context.signing_in",
            ],
        },
    }
]
FORM_RENDERER = "labelaudit.accounts.renderer.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True  # served straight from the package: there is no collectstatic step
MAX_REQUEST_BYTES = 2**30
DATA_UPLOAD_MAX_NUMBER_FIELDS = 19_000  # the columns screen has nine fields for each of up to 2,000 columns

# Jobs

# Pretrained models, each a folder or a name on Hugging Face. Without one, nothing is fetched.
TEXT_MODEL = env.str("LABELAUDIT_TEXT_MODEL", "")
IMAGE_MODEL = env.str("LABELAUDIT_IMAGE_MODEL", "")

REDIS_URL = env.str("REDIS_URL", "")
JOB_LEASE = timedelta(seconds=env.float("LABELAUDIT_LEASE_SECONDS", 60))
JOB_SWEEP_PERIOD = timedelta(seconds=env.float("LABELAUDIT_SWEEP_SECONDS", 2))
JOB_MAX_ATTEMPTS = 4
# Cheap, idempotent functions that every sweep calls, to finish what a killed process left half done.
JOB_SWEEP_HOOKS = ["surveys.api.repeat_announcements", "labelaudit.audits.runs.lifecycle.advance_due"]
# Imported once before workers fork, so that no job waits for them.
JOB_PRELOAD = [
    "labelaudit.audits.datasets.jobs",
    "labelaudit.audits.results.exports",
    "labelaudit.audits.results.jobs",
    "cleanlab.filter",
    "labelaudit.audits.runs.blind_copy",
    "labelaudit.audits.runs.jobs",
    "labelaudit.urls",
    "matplotlib.backends.backend_svg",
]
SURVEY_ON_PROGRESS = "labelaudit.audits.runs.rescoring.survey_progressed"

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    database = env.db_url("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "labelaudit.sqlite3"}
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # A deferred transaction fails at once, without waiting, if another one wrote first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
            f"PRAGMA journal_size_limit={8 * 2**20}"
        ),
    }
else:
    database["OPTIONS"] = {
        "connect_timeout": 5,
        # A host that freezes or vanishes inside a transaction would otherwise keep its locks for hours.
        "options": f"-c idle_in_transaction_session_timeout={2 * JOB_LEASE.total_seconds():f}s",
        **database.get("OPTIONS", {}),
    }
DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
ACCOUNTS_EXPERTS_BEYOND = "labelaudit.audits.access.experts_beyond"
OIDC_ISSUER = os.environ.get("LABELAUDIT_OIDC_ISSUER", "").rstrip("/")
# Not through `env`, which would take a value that starts with $ for the name of another variable.
OIDC_CLIENT_ID = os.environ.get("LABELAUDIT_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("LABELAUDIT_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("LABELAUDIT_OIDC_NAME") or "your institution"
PASSWORDS = os.environ.get("LABELAUDIT_PASSWORDS") != "off"
TOTP = os.environ.get("LABELAUDIT_TOTP") or "off"
IDLE_SECONDS = 60 * int(os.environ.get("LABELAUDIT_IDLE_MINUTES") or 0)
TOKEN_DAYS = int(os.environ.get("LABELAUDIT_TOKEN_DAYS") or 0)

# django-allauth

ACCOUNT_ADAPTER = "labelaudit.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_RATE_LIMITS = {"login_failed": "5/15m/key"}  # none by address: a whole clinic shares one
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"] if PASSWORDS else ["mfa"]
ACCOUNT_REAUTHENTICATION_TIMEOUT = 15 * 60  # enough to install an authenticator app
MFA_ADAPTER = "labelaudit.accounts.adapters.CodeAdapter"
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = f"labelaudit at {urlsplit(SITE_URL).hostname}"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "labelaudit.accounts.sign_on.SignOnAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"provider_class": "labelaudit.accounts.sign_on.Provider"}}
# For failed attempts and used codes, which a restart must not forget. A full cache would drop some.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_attempts",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Mail

MAIL_ENABLED = bool(env.str("EMAIL_URL", ""))
globals().update(env.email_url_config(env.str("EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("LABELAUDIT_EMAIL_FROM", f"labelaudit@{urlsplit(SITE_URL).hostname}")

# Security

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# They ask for HSTS on other hosts too, which are not ours to bind.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "class": "labelaudit.server.logs.PrivateFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "labelaudit": {"level": env.str("LABELAUDIT_LOG_LEVEL", "WARNING").upper()},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "multiprocessing": {"handlers": ["stderr"], "propagate": False},  # Celery's pool
        "py.warnings": {"level": "ERROR"},  # numeric libraries quote cells in their warnings
        "waitress.queue": {"level": "ERROR"},
    },
}
