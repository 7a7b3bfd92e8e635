import pytest
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import reverse

from labelaudit.accounts import links, mail, people
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.access import visible_datasets
from labelaudit.audits.models import Dataset, Run
from pipelines.roles.record import Roles


@pytest.fixture
def dataset(owner):
    return Dataset.objects.create(name="Spring  cohort", owner=owner)


@pytest.fixture
def post(client, dataset, colleague):
    client.force_login(colleague)  # an admin who has never signed in cannot be shared with

    def post(admin, name, /, *people, **data):
        client.force_login(admin)
        return client.post(reverse(f"audits:{name}", args=[dataset.pk, *(p.pk for p in people)]), data)

    return post


def test_sharing_can_be_undone_and_is_logged(post, dataset, owner, colleague):
    post(owner, "sharing", admin=colleague.pk)
    assert list(visible_datasets(colleague)) == [dataset]
    post(owner, "unshare", colleague)
    assert not visible_datasets(colleague)
    assert list(map(str, dataset.events.all())) == [
        "admin shared the dataset with colleague",
        "admin stopped sharing the dataset with colleague",
    ]


@pytest.fixture
def guests(dataset, owner, colleague, experts):
    """Three of the colleague's experts, of whom the first two have a seat."""
    guests = [people.invite(colleague, f"guest-{n}", "colleague@example.org") for n in (1, 2, 3)]
    settings = {"roles": Roles((), ()), "input": dataset.input, "seed": 0, "controls": 0, "repeat_percent": 0}
    run = Run.objects.create(dataset=dataset, number=1, launched_by=owner, tiebreaker=guests[1], **settings)
    run.experts.set([experts[0], guests[0]])
    dataset.shared_with.add(colleague)
    return guests


def test_an_admin_who_loses_a_dataset_loses_the_accounts_of_its_panels(
    client, post, owner, colleague, guests, mailoutbox
):
    kept = [links.password_link(guest, colleague) for guest in guests]
    mailed, operators = links.password_link(guests[0], mailed=True), links.password_link(guests[0])
    assert {Client().get(link).status_code for link in [*kept, mailed]} == {200}
    post(owner, "unshare", colleague)

    assert [Client().get(link).status_code for link in [*kept, mailed, operators]] == [
        410,
        410,
        200,
        410,
        200,
    ]
    client.force_login(colleague)
    asked = [client.post(reverse("accounts:password_link", args=[guest.pk])) for guest in guests]
    assert [response.status_code for response in asked] == [403, 403, 200]
    assert client.get(reverse("accounts:people")).text.count("Invitation link") == 1
    mail.send(None, account=guests[0].pk, event="reset", path="/")
    assert not mailoutbox


def test_a_deactivated_admins_links_stop_working(colleague, guests, client):
    kept = links.password_link(guests[0], colleague)
    people.set_active(colleague, False)
    assert client.get(kept).status_code == 410


def test_unsharing_names_the_colleagues_experts_who_have_a_seat(post, owner, colleague, guests):
    *_, warning = get_messages(post(owner, "unshare", colleague).wsgi_request)
    assert str(warning).startswith("colleague invited guest-1, guest-2, and")


def test_nothing_is_shared_with_an_expert_or_an_open_invitation(post, dataset, owner, experts):
    for person in experts[0], people.invite(owner, "admin-2", is_admin=True):
        assert post(owner, "sharing", admin=person.pk).context["form"].errors
    assert not dataset.shared_with.exists()


def test_only_the_owner_shares_hands_over_or_deletes(client, post, dataset, colleague, outsider):
    dataset.shared_with.add(colleague)
    token = {"Authorization": f"Bearer {create_token(colleague, 'tests')}"}
    refusals = [
        post(colleague, "sharing", admin=outsider.pk),
        post(colleague, "unshare", colleague),
        post(colleague, "hand_over", colleague),
        post(colleague, "delete_dataset", name=dataset.name),
        client.delete(f"/api/datasets/{dataset.pk}", headers=token),
    ]
    assert {response.status_code for response in refusals} == {403}


def test_the_former_owner_keeps_access(post, dataset, owner, colleague):
    dataset.shared_with.add(colleague)
    post(owner, "hand_over", colleague)
    assert (Dataset.objects.get().owner, list(dataset.shared_with.all())) == (colleague, [owner])


def test_deleting_takes_the_name_as_the_page_shows_it(post, owner):
    post(owner, "delete_dataset", name="Autumn cohort")
    assert Dataset.objects.exists()
    post(owner, "delete_dataset", name="Spring cohort")
    assert not Dataset.objects.exists()
