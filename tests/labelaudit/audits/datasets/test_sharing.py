import pytest
from django.contrib.messages import get_messages
from django.urls import reverse

from labelaudit.accounts import people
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


def test_unsharing_names_the_colleagues_experts_who_have_a_seat(post, dataset, owner, colleague, experts):
    rating, tiebreaker, _ = (people.invite(colleague, f"guest-{n}") for n in (1, 2, 3))
    settings = {"roles": Roles((), ()), "input": dataset.input, "seed": 0, "controls": 0, "repeat_percent": 0}
    run = Run.objects.create(dataset=dataset, number=1, launched_by=owner, tiebreaker=tiebreaker, **settings)
    run.experts.set([experts[0], rating])
    dataset.shared_with.add(colleague)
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
