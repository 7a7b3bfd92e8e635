import time

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import links
from labelaudit.accounts.models import User

pytestmark = pytest.mark.django_db
PASSWORD = "plinth-otter-marmalade"
OTHER_PASSWORD = "gravel-heron-semaphore"
NEW_PASSWORD = {"new_password1": OTHER_PASSWORD, "new_password2": OTHER_PASSWORD}


@pytest.fixture
def person():
    return User.objects.create_user("expert-1", "expert-1@example.org", PASSWORD)


def signs_in(username, password, address="127.0.0.1"):
    client = Client(REMOTE_ADDR=address)
    client.post(reverse("accounts:sign_in"), {"username": username, "password": password})
    return get_user(client).is_authenticated


def lock_out():
    for attempt, spelling in enumerate(["expert-1", "Expert-1", "EXPERT-1", " expert-1", "ｅxpert-1"]):
        assert not signs_in(spelling, "wrong", f"127.0.0.{attempt + 1}")


def test_the_name_may_have_any_case(person):
    assert signs_in("Expert-1", PASSWORD)


def test_guessing_locks_the_account_but_not_the_address(client, person):
    User.objects.create_user("expert-2", password=PASSWORD)
    lock_out()
    response = client.post(reverse("accounts:sign_in"), {"username": "expert-1", "password": PASSWORD})
    assert response.status_code == 429
    assert "locked for 15 minutes" in response.text
    assert signs_in("expert-2", PASSWORD)


def test_the_lock_ends_by_itself(person, monkeypatch):
    lock_out()
    later = time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert signs_in("expert-1", PASSWORD)


def test_a_new_password_ends_the_lock(client, person):
    lock_out()
    client.post(links.password_link(person), NEW_PASSWORD)
    assert signs_in("expert-1", OTHER_PASSWORD)


@pytest.mark.parametrize("name", ["", "a\x00b", "x" * 5000])
def test_an_impossible_name_is_just_refused(name):
    assert not signs_in(name, PASSWORD)


def test_signing_in_never_leads_to_another_site(client, person):
    data = {"username": "expert-1", "password": PASSWORD, "next": "https://example.org/"}
    assert client.post(reverse("accounts:sign_in"), data).url == "/"


def test_changing_the_password_needs_the_old_one_and_ends_links(client, person):
    client.force_login(person)
    link = links.password_link(person)
    change = {"change": "password", **NEW_PASSWORD}
    client.post(reverse("accounts:profile"), change | {"old_password": "wrong"})
    assert not signs_in("expert-1", OTHER_PASSWORD)
    client.post(reverse("accounts:profile"), change | {"old_password": PASSWORD})
    assert signs_in("expert-1", OTHER_PASSWORD)
    assert get_user(client) == person
    assert client.get(link).status_code == 410


def test_changing_the_email_address_needs_the_password(client, person):
    client.force_login(person)
    for password, expected in [("wrong", "expert-1@example.org"), (PASSWORD, "new@example.org")]:
        change = {"change": "email", "email": "new@example.org", "password": password}
        client.post(reverse("accounts:profile"), change)
        assert User.objects.get().email == expected
