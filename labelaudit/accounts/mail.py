"""Optional mail. Jobs send it, so a slow mail server delays no page. It names no dataset and no value."""

from collections.abc import Iterable
from typing import Literal

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from labelaudit.accounts import links
from labelaudit.accounts.models import User
from labelaudit.accounts.reach import may_set_password
from labelaudit.jobs.queue import Outcome, enqueue
from pipelines.progress import Progress

Event = Literal[
    "invitation", "reset", "survey", "reminder", "tiebreaks", "pilot", "consensus", "finished", "failed"
]

SUBJECTS: dict[Event, str] = {
    "invitation": "You are invited to labelaudit",
    "reset": "Choose a new labelaudit password",
    "survey": "A survey is waiting for you",
    "reminder": "Reminder: a survey is waiting for you",
    "tiebreaks": "Items are waiting for you",
    "pilot": "Your pilot is handed in",
    "consensus": "Unresolved cases are waiting for your panel",
    "finished": "Your run has finished",
    "failed": "Your run has stopped",
}


def mail_enabled() -> bool:
    return bool(settings.MAIL_ENABLED)


def notify(users: Iterable[User], event: Event, *, scope: str, key: str, path: str = "/") -> list[User]:
    """Queue a message for each user who can be reached, and return them. A `key` is sent once a week."""
    reached = [user for user in users if mail_enabled() and user.email and user.is_active]
    for user in reached:
        params: dict[str, int | str] = {"account": user.pk, "event": event, "path": path}
        enqueue(f"{scope}mail/", "mail", f"{event}/{key}/{user.pk}", params)
    return reached


def send(progress: Progress, *, account: int, event: Event, path: str) -> Outcome:
    user = User.objects.get(pk=account)
    if user.is_invited and user.invited_by and not may_set_password(user.invited_by, user):
        return Outcome()  # the inviter typed the address, so the link would not work
    if user.is_active and user.email:
        # The link is made here so that no token is stored with the job.
        sets_password = user.is_invited or event == "reset"
        path = links.password_link(user, mailed=True) if sets_password else path
        context = {
            "user": user,
            "event": event,
            "passwords": settings.PASSWORDS,
            "address": settings.SITE_URL + path,
            "days": links.password_link_lifetime(user).days if sets_password else None,
        }
        send_mail(SUBJECTS[event], render_to_string("accounts/mail.txt", context), None, [user.email])
    return Outcome()
