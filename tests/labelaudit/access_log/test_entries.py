import csv
import io

import pytest
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import people
from labelaudit.accounts.models import Access, User
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.datasets.actions import create_dataset, delete_dataset
from labelaudit.audits.models import Dataset
from labelaudit.cli import main

pytestmark = pytest.mark.django_db
PASSWORD = "plinth-otter-marmalade"


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def exported(user, **filters):
    return browser_of(user).get(reverse("access_log"), {"download": "", **filters}).getvalue().decode()


def lines(text, *columns):
    return [tuple(line[name] for name in columns) for line in csv.DictReader(io.StringIO(text))]


def test_sign_ins_and_failures_are_logged_without_what_was_typed(owner):
    User.objects.create_user("expert-1", password=PASSWORD)
    client = Client(REMOTE_ADDR="127.0.0.7")
    for name, password in [(PASSWORD, "x"), ("EXPERT-1", "wrong"), ("expert-1", PASSWORD)]:
        client.post(reverse("accounts:sign_in"), {"username": name, "password": password})
    client.post(reverse("accounts:sign_out"))
    for _ in range(3):
        client.get("/api/datasets", headers={"Authorization": "Bearer guessed"})
    *earlier, _ = lines(exported(owner), "actor", "action", "detail", "person", "address")
    assert earlier == [
        ("", "failed to sign in", "unknown username", "", "127.0.0.7"),
        ("", "failed to sign in", "wrong password", "expert-1", "127.0.0.7"),
        ("expert-1", "signed in", "with a password", "", "127.0.0.7"),
        ("expert-1", "signed out", "", "", "127.0.0.7"),
        ("", "failed to sign in", "unknown API token", "", "127.0.0.7"),
    ]


def test_every_link_is_logged_with_who_made_it(owner, capsys):
    client = browser_of(owner)
    client.post(reverse("accounts:people"), {"username": "expert-1", "role": "expert"})
    client.post(reverse("accounts:join_link"))
    main(["account", "admin"])
    assert list(map(str, Access.objects.filter(action=Access.Action.LINK).order_by("pk"))) == [
        "admin made a link invitation expert-1",
        "admin made a link to join their panels",
        "made a link reset, at the server admin",
    ]


def test_it_outlives_a_dataset_and_keeps_admins_apart(owner, colleague, outsider):
    dataset = create_dataset(colleague, "Confidential.csv", b"x,label\n1,a\n")
    number = dataset.pk
    browser_of(outsider).get(dataset.get_absolute_url())
    assert "Confidential" in browser_of(colleague).get(reverse("access_log")).text
    assert "Confidential" not in browser_of(owner).get(reverse("access_log")).text
    delete_dataset(dataset)
    Dataset.objects.create(pk=number, owner=outsider)  # as can happen after a restore

    expected = [("colleague", "uploaded"), ("outsider", "was refused"), ("colleague", "deleted")]
    for admin, seen in (colleague, expected), (owner, expected), (outsider, []):
        assert lines(exported(admin, dataset=number), "actor", "action") == seen


def test_page_api_and_command_export_the_same(owner, client, capsys):
    people.invite(owner, "@risk")
    people.invite(owner, "expert-2")
    filters = {"person": "@RISK", "since": "2020-01-01"}
    token = {"Authorization": f"Bearer {create_token(owner, 'tests')}"}
    assert main(["log", "--person=@RISK", "--since=2020-01-01"]) == 0
    text = capsys.readouterr().out
    assert lines(text, "detail", "person") == [("invited an expert", "'@risk")]
    assert client.get("/api/access-log", filters, headers=token).getvalue().decode() == text
    assert exported(owner, **filters) == text
    assert not lines(exported(owner, since="9999-12-31"), "time")


@pytest.mark.parametrize("query", ["since=soon", "dataset=" + "9" * 30, "since=0001-01-01"])
def test_an_odd_filter_is_no_server_error(owner, client, query):
    assert browser_of(owner).get(f"{reverse('access_log')}?{query}").status_code == 200
    token = {"Authorization": f"Bearer {create_token(owner, 'tests')}"}
    reply = client.get(f"/api/access-log?{query}", headers=token)
    assert reply.status_code in (200, 422) and reply.getvalue()
