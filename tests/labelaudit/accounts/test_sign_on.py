import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import links, people
from labelaudit.accounts.adapters import SIGNED_IN_AT
from labelaudit.accounts.models import Access, User
from tests.support.processes import free_port

pytestmark = pytest.mark.django_db
PASSWORD = "plinth-otter-marmalade"
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)


@pytest.fixture
def sign_on(provider):
    """`sign_on(subject)` gives the client that went through the provider, from `link` if there is one."""

    def go(subject, link=None, client=None, **fields):
        client = client or Client()
        leaving = client.post(link or reverse("accounts:sign_on"), {"sign_on": "", **fields})
        client.page = client.get(provider.reply(leaving, subject))
        return client

    return go


@pytest.fixture
def expert(owner, sign_on):
    person = people.invite(owner, "expert-1", "typed-by-admin@example.org")
    assert get_user(sign_on("subject-1", links.password_link(person, owner))) == person
    return User.objects.get(pk=person.pk)


def test_it_is_off_by_default(client):
    assert "Sign in with" not in client.get(reverse("accounts:sign_in")).text
    assert client.post(reverse("accounts:sign_on")).status_code == 404
    assert client.get(reverse("openid_connect_callback")).status_code == 404


def test_an_invitation_connects_an_identity(expert, sign_on):
    assert not (expert.is_invited or expert.has_usable_password() or expert.links.exists())
    assert expert.email != "typed-by-admin@example.org"
    assert sign_on("subject-1", next="/surveys/").page.url == "/surveys/"
    assert sign_on("subject-1", next="https://example.org/").page.url == "/"
    assert str(Access.objects.last()) == "expert-1 signed in with single sign-on"


@pytest.mark.parametrize("verified", [True, False])
def test_no_claim_finds_or_makes_an_account(provider, sign_on, verified):
    User.objects.create_user("admin", "admin@example.org", PASSWORD, is_admin=True)
    claims = {"email": "admin@example.org", "preferred_username": "admin", "is_admin": True}
    provider.describe("admin", email_verified=verified, **claims)
    client = sign_on("admin")
    assert (client.page.status_code, get_user(client).is_anonymous) == (403, True)
    assert (User.objects.count(), SocialAccount.objects.count()) == (1, 0)


def test_the_same_subject_of_another_issuer_is_a_stranger(expert, sign_on, settings):
    settings.OIDC_ISSUER = settings.OIDC_ISSUER.replace("127.0.0.1", "localhost")
    assert "No active account" in sign_on("subject-1").page.text


def test_a_deactivated_account_stays_shut(expert, sign_on):
    people.set_active(expert, False)
    assert get_user(sign_on("subject-1")).is_anonymous


def test_an_identity_opens_one_account(owner, expert, sign_on, client):
    link = links.password_link(people.invite(owner, "admin-2", is_admin=True), owner)
    assert "already opens another account" in sign_on("subject-1", link).page.text
    assert client.get(link).status_code == 200


def test_a_link_ends_what_opened_the_account_before(owner, expert, sign_on, client):
    earlier = sign_on("subject-1")
    sign_on("subject-2", links.password_link(expert, owner))
    assert get_user(earlier).is_anonymous and get_user(sign_on("subject-1")).is_anonymous
    client.post(links.password_link(expert, owner), NEW_PASSWORD)
    assert get_user(sign_on("subject-2")).is_anonymous
    assert Access.objects.filter(action=Access.Action.RESET, actor="admin", person="expert-1").count() == 2


def test_a_link_that_ended_meanwhile_connects_nothing(owner, provider, client):
    person = people.invite(owner, "expert-1")
    leaving = client.post(links.password_link(person, owner), {"sign_on": ""})
    person.links.all().delete()
    assert client.get(provider.reply(leaving, "subject-1")).status_code == 403
    assert not SocialAccount.objects.exists()


def test_connecting_an_older_session_takes_the_password(provider, sign_on, client):
    person = User.objects.create_user("expert-1", password=PASSWORD)
    client.force_login(person)
    assert SIGNED_IN_AT not in client.session
    confirm = client.post(reverse("accounts:connect_sign_on")).url
    assert "password is wrong" in client.post(confirm, {"password": "wrong"}).text
    leaving = client.post(confirm, {"password": PASSWORD})
    assert "code_challenge=" in leaving["Refresh"]
    assert "is connected to" in client.get(provider.reply(leaving, "subject-3"), follow=True).text
    assert get_user(sign_on("subject-3")) == person


def test_a_provider_that_is_down_is_explained(provider, settings, client):
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "no valid reply" in client.post(reverse("accounts:sign_on")).text


def test_without_passwords_only_sign_on_opens_a_session(owner, expert, sign_on, settings, client):
    owner.set_password(PASSWORD)
    owner.save()
    credentials = {"username": "admin", "password": PASSWORD}
    client.post(reverse("accounts:sign_in"), credentials)
    assert client.get("/").status_code == 200
    settings.PASSWORDS = False

    assert client.get("/").status_code == 302
    assert 'type="password"' not in client.get(reverse("accounts:sign_in")).text
    assert client.post(reverse("accounts:sign_in"), credentials).status_code == 403
    assert 'type="password"' not in client.post(links.password_link(expert), NEW_PASSWORD).text
    assert get_user(client).is_anonymous
    assert sign_on("subject-1").get("/surveys/").status_code == 200


def test_without_passwords_the_first_link_still_makes_the_admin(sign_on, settings, client):
    settings.PASSWORDS = False
    assert get_user(sign_on("subject-4")).is_anonymous
    link = client.post(links.first_admin_link(), {"username": "admin"}).url
    assert get_user(sign_on("subject-4", link)).runs_the_site
