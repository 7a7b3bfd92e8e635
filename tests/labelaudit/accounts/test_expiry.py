"""Idle sessions and old API tokens."""

import re
import time
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.urls import reverse
from django.utils import timezone

from labelaudit.accounts.models import Access, ApiToken
from labelaudit.accounts.tokens import create_token


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(minutes):
        later = time.time() + 60 * minutes
        monkeypatch.setattr(time, "time", lambda: later)

    return move_the_clock


@pytest.mark.parametrize(
    ("headers", "stays"), [({}, True), ({"HX-Request": "true"}, False), ({"X-Idle": "1"}, False)]
)
def test_only_a_person_keeps_a_session_alive(client, owner, settings, wait, headers, stays):
    settings.IDLE_SECONDS = 15 * 60
    client.force_login(owner)
    client.get("/")
    wait(10)
    assert client.get(reverse("accounts:session"), headers=headers).json()["seconds"] > 0
    wait(10)
    assert (client.get("/").status_code == 200) == get_user(client).is_authenticated == stays
    assert Access.objects.filter(action=Access.Action.SIGNED_OUT).exists() != stays


def test_by_default_no_idle_time_ends_a_session(client, owner, wait):
    client.force_login(owner)
    client.get("/")
    wait(7 * 24 * 60)
    assert "idle.js" not in client.get("/").text and get_user(client) == owner


def ask(client, secret):
    return client.get("/api/datasets", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_expires_and_says_so(client, owner):
    client.force_login(owner)
    page = client.post(reverse("accounts:tokens"), {"name": "script", "days": 7})
    secret = re.search(r"labelaudit_[\w-]+", page.text)[0]
    assert (ApiToken.objects.get().expires_at - timezone.now()).days == 6
    assert ask(client, secret).status_code == 200
    ApiToken.objects.update(expires_at=timezone.now())
    refusal = ask(client, secret)
    assert refusal.status_code == 401 and "has expired" in refusal.json()["detail"]


def test_the_operators_limit_holds_for_tokens_without_an_end(client, owner, settings):
    secret = create_token(owner, "script")
    ApiToken.objects.update(created_at=timezone.now() - timedelta(days=400))
    assert ask(client, secret).status_code == 200
    settings.TOKEN_DAYS = 365
    assert ask(client, secret).status_code == 401
    client.force_login(owner)
    assert client.post(reverse("accounts:tokens"), {"name": "a", "days": 366}).context["form"].errors
