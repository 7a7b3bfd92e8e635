from importlib import import_module

import pytest
from django.apps import apps
from django.db import IntegrityError
from django.urls import reverse

from labelaudit.accounts import people
from labelaudit.accounts.models import User
from labelaudit.audits.models import Dataset
from labelaudit.audits.runs.panel import find_or_invite
from pipelines.errors import InputError

PASSWORD = "a long enough password"


def signed_in_as(client, name):
    client.logout()
    client.post(reverse("accounts:sign_in"), {"username": name, "password": PASSWORD})
    return User.objects.get(pk=client.session["_auth_user_id"])


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Åsa", "åSA"), ("Дарья", "дАРЬЯ"), ("İpek", "ipek"), ("Işık", "IŞIK"), ("Νίκος", "ΝΊΚΟΣ")],
)
def test_a_name_in_any_case_is_one_person(name, typed, owner, client):
    person = User.objects.create_user(name, password=PASSWORD, invited_by=owner)
    assert (
        find_or_invite(Dataset.objects.create(owner=owner), owner, typed)
        == person
        == signed_in_as(client, typed)
    )
    with pytest.raises(InputError, match="taken"):
        people.invite(owner, typed)
    with pytest.raises(IntegrityError):
        User.objects.create_user(typed)


def test_accounts_that_collide_on_upgrading_both_stay_usable(db, client):
    first, second = User.objects.bulk_create([User(username="Élan"), User(username="élan")])
    import_module("labelaudit.accounts.migrations.0002_name_keys").store_keys(apps, None)
    for person in User.objects.all():
        person.set_password(PASSWORD)
        person.save()
    assert [signed_in_as(client, name) for name in ("Élan", "élan", "éLAN")] == [first, second, first]
