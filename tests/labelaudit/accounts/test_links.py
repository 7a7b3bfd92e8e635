from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from labelaudit.accounts import links, people
from labelaudit.accounts.models import Link, User

pytestmark = pytest.mark.django_db
PASSWORD = "plinth-otter-marmalade"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}
FIRST_ADMIN = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def invited():
    return people.invite(User.objects.create_user("admin", is_admin=True), "expert-1")


def test_the_first_link_makes_one_admin(client):
    link = links.first_admin_link()
    client.post(link, FIRST_ADMIN)
    assert get_user(client).runs_the_site
    assert Client().post(link, FIRST_ADMIN | {"username": "admin-2"}).status_code == 410
    assert links.first_admin_link() is None
    assert User.objects.count() == 1


def test_the_first_link_ends_with_a_restart_or_another_admin(client):
    earlier, later = links.first_admin_link(), links.first_admin_link()
    assert (client.get(earlier).status_code, client.get(later).status_code) == (410, 200)
    User.objects.create_superuser("operator")
    assert client.post(later, FIRST_ADMIN).status_code == 410


@pytest.mark.parametrize("make", [links.password_link, links.sign_in_link])
def test_only_a_post_uses_a_link_up(client, invited, make):
    link = make(invited)
    assert [client.get(link).status_code, client.head(link).status_code] == [200, 200]
    assert get_user(client).is_anonymous
    client.post(link, NEW_PASSWORD)
    assert get_user(client) == invited
    second = Client()
    assert second.post(link, NEW_PASSWORD).status_code == 410
    assert get_user(second).is_anonymous


def test_a_weak_password_keeps_the_link(client, invited):
    link = links.password_link(invited)
    assert "too short" in client.post(link, {"new_password1": "short", "new_password2": "short"}).text
    assert client.post(link, NEW_PASSWORD).status_code == 302


def test_choosing_a_password_ends_other_links_and_sessions(client, invited):
    elsewhere = Client()
    elsewhere.force_login(invited)
    spare = links.password_link(invited)
    client.post(links.password_link(invited), NEW_PASSWORD)
    assert client.get(spare).status_code == 410
    assert get_user(elsewhere).is_anonymous


def test_a_link_expires(client, invited):
    link = links.password_link(invited)
    assert Link.objects.get().expires_at < timezone.now() + timedelta(days=7)
    Link.objects.update(expires_at=timezone.now())
    assert client.post(link, NEW_PASSWORD).status_code == 410


def test_of_two_requests_at_once_only_one_gets_the_link(invited):
    token = links.sign_in_link(invited).partition("=")[2]
    first, second = links.find_link(token), links.find_link(token)
    assert (links.use_up(first), links.use_up(second)) == (True, False)


def test_reusable_links_switch_one_browser_between_roles(client, invited):
    addresses = {user: links.sign_in_link(user, reusable=True) for user in (invited, invited.invited_by)}
    for user in [*addresses, *addresses]:
        client.post(addresses[user])
        assert get_user(client) == user


def test_tokens_are_not_stored(invited):
    token = links.password_link(invited).partition("=")[2]
    assert token not in str(Link.objects.values().get())


@pytest.mark.parametrize("query", ["", "?token=", "?token=%ff%fe", "?token=" + "x" * 5000])
def test_a_mangled_link_is_explained(client, query):
    assert client.get(f"/accounts/link/{query}").status_code == 410


def test_older_links_are_put_down_to_the_inviter_only_if_they_could_have_made_them(client, invited):
    admin = invited.invited_by
    guest = people.invite(admin, "expert-2")
    guest.joined.add(User.objects.create_user("admin-2", is_admin=True))
    colleague = User.objects.create_user("admin-3", password="x", is_admin=True, invited_by=admin)
    addresses = [links.password_link(person) for person in (invited, guest, colleague, admin)]
    import_module("labelaudit.accounts.migrations.0004_makers_and_counters").name_makers(apps, None)
    assert [link.made_by for link in Link.objects.order_by("pk")] == [admin, None, None, None]
    assert {client.get(address).status_code for address in addresses} == {200}
