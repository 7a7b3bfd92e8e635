from dataclasses import dataclass

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import links
from labelaudit.accounts.models import User
from labelaudit.cli import main
from tests.support.signing_on import code_of

pytestmark = pytest.mark.django_db
PASSWORD = "plinth-otter-marmalade"
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
SET_UP, CODE = "mfa_activate_totp", "mfa_authenticate"


@dataclass
class App:
    key: str
    recovery_codes: list[str]


@pytest.fixture
def person():
    return User.objects.create_user("admin", password=PASSWORD, is_admin=True)


def after_password():
    client = Client()
    client.post(reverse("accounts:sign_in"), {"username": "admin", "password": PASSWORD})
    return client


def opens(code, client=None):
    client = client or after_password()
    client.post(reverse(CODE), {"code": code})
    return get_user(client).is_authenticated


@pytest.fixture
def app(person, settings):
    settings.TOTP = "optional"
    client = after_password()
    key = client.get(reverse(SET_UP)).context["form"].secret
    return App(key, client.post(reverse(SET_UP), {"code": code_of(key)}, follow=True).context["unused_codes"])


def test_it_is_off_by_default(person):
    client = after_password()
    assert "Second factor" not in client.get(reverse("accounts:profile")).text
    assert client.get(reverse(SET_UP)).status_code == 404


def test_turning_it_off_takes_nobodys_protection_away(app, settings):
    settings.TOTP = "off"
    assert get_user(after_password()).is_anonymous


def test_where_it_is_required_no_page_comes_before_it(person, settings):
    client = after_password()
    settings.TOTP = "required"
    for address in "/", reverse("accounts:tokens"), reverse("access_log"):
        assert client.post(address, {"name": "script"}).url == reverse(SET_UP)
    assert not person.api_tokens.exists()


def test_a_link_does_not_go_round_it(app, person, client):
    assert client.post(links.password_link(person), NEW_PASSWORD).url == reverse(CODE)
    assert get_user(client).is_anonymous
    assert opens(code_of(app.key, 30), client)


def test_guessing_codes_locks_even_the_right_one_out(app, person, client):
    assert not any(opens(f"{guess:07}") for guess in range(5))
    client.post(links.password_link(person), NEW_PASSWORD)
    assert "Too many wrong attempts" in client.post(reverse(CODE), {"code": app.recovery_codes[0]}).text


@pytest.mark.parametrize("fields", [{}, {"code": ""}, {"code": "a\0b"}, {"code": "١٢٣٤٥٦"}])
def test_an_impossible_code_is_just_refused(app, fields):
    client = after_password()
    client.post(reverse(CODE), fields)
    assert get_user(client).is_anonymous


def test_recovery_codes_are_shown_once_and_can_be_replaced(app):
    client = after_password()
    assert opens(app.recovery_codes[0], client)
    assert app.recovery_codes[1] not in client.get(reverse("mfa_view_recovery_codes")).text
    assert "9 recovery codes left" in client.get(reverse("mfa_index")).text
    new = client.post(reverse("mfa_generate_recovery_codes"), follow=True).context["unused_codes"]
    assert (opens(app.recovery_codes[1]), opens(new[0])) == (False, True)


def test_removing_it_from_an_older_session_takes_a_confirmation(app, person, client):
    client.force_login(person)
    confirm = client.post(reverse("mfa_deactivate_totp")).url
    assert get_user(after_password()).is_anonymous
    client.post(confirm, {"password": PASSWORD})
    assert get_user(after_password()) == person


def test_the_command_lets_in_someone_who_has_lost_it(app, person):
    assert main(["account", "admin"]) == 0 and get_user(after_password()).is_anonymous
    assert main(["account", "admin", "--remove-totp"]) == 0 and get_user(after_password()) == person
