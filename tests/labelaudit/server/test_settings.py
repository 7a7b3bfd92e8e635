import logging
import os
import secrets
import socket
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import resolve

from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.server.environment import check_environment
from labelaudit.server.logs import PrivateFormatter

MANAGE = str(Path(__file__).parents[3] / "manage.py")
WORKERS_ONLY = {"cleanlab", "imblearn", "lime", "matplotlib", "shap", "sklearn"}


def python(*arguments, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "labelaudit.settings"} | variables
    del environment["DJANGO_ALLOW_ASYNC_UNSAFE"]
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def test_the_guides_settings_pass_the_deployment_check_without_loading_what_only_workers_need():
    guide = {
        "LABELAUDIT_URL": "https://labelaudit.example.org",
        "LABELAUDIT_SECRET_KEY": secrets.token_hex(32),
        "DATABASE_URL": "postgres://labelaudit:password@127.0.0.1/labelaudit",
        "REDIS_URL": "redis://127.0.0.1/0",
        "EMAIL_URL": "smtp+tls://user:password@127.0.0.1:587",
    }
    check = python("-X", "importtime", MANAGE, "check", "--deploy", "--fail-level=WARNING", **guide)
    assert "no issues" in check.stdout, check.stderr[-2000:]
    imported = {line.rpartition("|")[2].strip() for line in check.stderr.splitlines()}
    assert "labelaudit.audits.runs.launch" in imported
    assert not imported & WORKERS_ONLY


def test_https_binds_only_this_host_and_a_secret_is_taken_as_typed():
    secret = "$HOME" + secrets.token_hex(16)
    script = """
import django; django.setup()
from django.conf import settings
from django.test import Client
headers = Client().get("/nowhere", secure=True, SERVER_NAME="localhost").headers
print(settings.SECRET_KEY, headers["Strict-Transport-Security"])
"""
    shown = python(
        "-c", script, LABELAUDIT_URL="https://labelaudit.example.org", LABELAUDIT_SECRET_KEY=secret
    )
    assert shown.stdout.split() == [secret, "max-age=31536000"], shown.stderr


@pytest.mark.parametrize("address", ["/datasets/{}/files/sections/a%00.svg", "/datasets/{}/columns/?q=%00"])
def test_an_address_with_nul_is_not_found(client, owner, address):
    client.force_login(owner)
    assert client.get(address.format(create_dataset(owner, "t.csv", b"a,b").pk)).status_code == 404


@pytest.mark.parametrize(
    ("zone", "day"),
    [("Asia/Tokyo", "2 Mar"), ("Europe/Berlin", "1 Mar"), ("../etc", "1 Mar"), ("Asia", "1 Mar")],
)
def test_dates_are_in_the_browsers_zone(client, owner, zone, day):
    create_dataset(owner, "table.csv", b"a,b")
    owner.datasets.update(created=datetime(2026, 3, 1, 17, 5, tzinfo=UTC))
    client.force_login(owner)
    client.cookies["timezone"] = zone
    assert f"{day} 2026" in client.get("/", follow=True).text


def test_a_port_in_use_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = python("-m", "labelaudit", "serve", f"--port={taken.getsockname()[1]}")
    assert refusal.returncode == 1
    assert refusal.stderr.count("\n") == 1 and "another --port" in refusal.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LABELAUDIT_URL", "labelaudit.example.org"),
        ("LABELAUDIT_URL", "https://example.org/labelaudit"),
        ("LABELAUDIT_SECRET_KEY", "hunter2"),
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/labelaudit"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("EMAIL_URL", "user:hunter2@127.0.0.1"),
        ("LABELAUDIT_LEASE_SECONDS", "1m"),
        ("LABELAUDIT_SWEEP_SECONDS", "0.0"),
        ("LABELAUDIT_OIDC_ISSUER", "http://login.example.org"),
        ("LABELAUDIT_OIDC_ISSUER", "http://localhost.example.org"),
        ("LABELAUDIT_PASSWORDS", "no"),
        ("LABELAUDIT_PASSWORDS", "off"),
        ("LABELAUDIT_TOTP", "yes"),
        ("LABELAUDIT_IDLE_MINUTES", "0"),
        ("LABELAUDIT_TOKEN_DAYS", "1y"),
    ],
)
def test_a_wrong_setting_is_named_but_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        check_environment()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("address", ["/accounts/link/", "/jobs/status/", "/nowhere"])
def test_no_response_may_be_cached_or_run_inline_code(client, db, address):
    headers = client.get(address).headers
    assert "no-store" in headers["Cache-Control"]
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_a_failed_request_is_logged_by_its_route(rf):
    request = rf.get("/runs/41/", {"token": "secret"})
    request.resolver_match = resolve(request.path)
    fields = {"msg": "Error: %s", "args": (request.get_full_path(),), "request": request, "status_code": 500}
    assert PrivateFormatter().format(logging.makeLogRecord(fields)) == "500 for GET /runs/<int:run_id>/"
