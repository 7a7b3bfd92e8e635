"""Who may do what to whose account. An admin seats only experts who are theirs: see reach.py."""

from allauth.mfa.models import Authenticator
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from labelaudit.accounts import log, mail
from labelaudit.accounts.models import User
from pipelines.errors import InputError


def experts_of(*admins: User) -> QuerySet[User]:
    """The active experts whom these admins invited, or who joined them."""
    theirs = Q(invited_by__in=admins) | Q(joined__in=admins)
    return User.objects.filter(theirs, is_admin=False, is_active=True).distinct()


def established_admins() -> QuerySet[User]:
    """Active admins, without those whose invitation somebody else could still use."""
    invited = Q(last_login=None, password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return User.objects.filter(~invited, is_admin=True, is_active=True)


def people_known_to(admin: User) -> QuerySet[User]:
    if admin.runs_the_site:
        return User.objects.all()
    return User.objects.filter(Q(is_admin=True) | Q(invited_by=admin) | Q(joined=admin)).distinct()


def may_deactivate(admin: User, person: User) -> bool:
    if person == admin:
        return False
    return admin.runs_the_site or (person.invited_by_id == admin.pk and not person.joined.all())


@transaction.atomic
def invite(by: User | None, username: str, email: str = "", *, is_admin: bool = False) -> User:
    """Make an account without a password. It can be given a seat at once, before it is taken up."""
    person = User(username=username, email=email, is_admin=is_admin, invited_by=by)
    person.set_unusable_password()
    try:
        person.full_clean()
    except ValidationError as error:
        raise InputError(error.messages[0]) from error
    person.save()
    log.record(by, log.Action.ACCOUNT, "invited an admin" if is_admin else "invited an expert", person=person)
    mail.notify([person], "invitation", scope=person.scope, key="invitation")
    return person


@transaction.atomic
def join(expert: User, admin: User) -> None:
    if expert.invited_by_id != admin.pk:
        expert.joined.add(admin)
        log.record(expert, log.Action.ACCOUNT, "joined this admin’s panels", person=admin)
        # The first admin may have kept a link, which would now open the second one's surveys.
        expert.links.all().delete()


@transaction.atomic
def remove_second_factor(person: User) -> None:
    if Authenticator.objects.filter(user=person).delete()[0]:
        log.record(None, log.Action.ACCOUNT, "removed the second factor, at the server", person=person)


@transaction.atomic
def set_active(person: User, active: bool, by: User | None = None) -> None:
    """Deactivating ends the person's sessions, links and API tokens. Their answers stay."""
    person.is_active = active
    person.save(update_fields=["is_active"])
    log.record(by, log.Action.ACCOUNT, "reactivated" if active else "deactivated", person=person)
    if not active:
        person.links.all().delete()
        person.api_tokens.all().delete()
        # Django merely ignores them, so they would work again after reactivation.
        for session in Session.objects.filter(expire_date__gt=Now()):
            if session.get_decoded().get(SESSION_KEY) == str(person.pk):
                session.delete()
