import pytest
from django.contrib.auth import get_user
from django.urls import reverse

from labelaudit.accounts import mail, people
from labelaudit.accounts.models import User
from labelaudit.jobs.execution import run_waiting_jobs
from labelaudit.jobs.models import Job

pytestmark = pytest.mark.django_db
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "plinth-otter-marmalade")


@pytest.fixture
def deliver(mailbox):
    def run_jobs():
        run_waiting_jobs("quick", "test")
        return mailbox.take()

    return run_jobs


@pytest.fixture
def person():
    return User.objects.create_user("admin", "admin@example.org", "x", is_admin=True)


def test_a_mailed_invitation_opens_the_account(client, deliver, person):
    expert = people.invite(person, "Özlem", "expert-1@example.org")
    [(recipient, _, path)] = deliver()
    assert recipient == "expert-1@example.org"
    assert path.partition("=")[2] not in str(list(Job.objects.values()))
    client.post(path, NEW_PASSWORD)
    assert get_user(client) == expert


def test_a_reset_is_mailed_once_and_tells_nothing_about_accounts(client, deliver, person, monkeypatch):
    monkeypatch.setattr("labelaudit.accounts.views.passwords.SECONDS_BETWEEN_MAILS", 10**12)
    asked = ["Admin@example.org", "admin", "nobody"]
    pages = {client.post(reverse("accounts:forgotten"), {"account": name}).text for name in asked}
    assert len(pages) == 1
    [(_, _, path)] = deliver()
    client.post(path, NEW_PASSWORD)
    assert get_user(client) == person


@pytest.mark.parametrize("event", sorted(set(mail.SUBJECTS) - {"invitation", "reset"}))
def test_a_notice_goes_once_to_those_who_can_be_reached(deliver, person, event):
    no_address = User.objects.create_user("expert-1")
    gone = User.objects.create_user("expert-2", "expert-2@example.org", is_active=False)
    for _ in range(2):
        assert mail.notify([person, no_address, gone], event, scope="run/", key="1", path="/a/") == [person]
    assert deliver() == [(person.email, mail.SUBJECTS[event], "/a/")]


def test_without_a_mail_server_nothing_is_queued(client, person):
    page = client.post(reverse("accounts:forgotten"), {"account": "admin"})
    assert "labelaudit account" in page.text
    assert not Job.objects.exists()
