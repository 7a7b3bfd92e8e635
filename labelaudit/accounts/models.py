"""Admins and experts, the secrets that stand in for their passwords, and the access log."""

import hashlib
import unicodedata
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


def name_key(name: str) -> str:
    """One spelling for a name in any case. No database's own comparison gives that for every alphabet."""
    # Through upper case and without a dot above, so that the Turkish i's are one letter.
    folded = unicodedata.normalize("NFKC", name).strip().upper().casefold()
    return unicodedata.normalize("NFKC", folded.replace("i\u0307", "i"))


class AccountManager(UserManager["User"]):
    def named(self, name: str) -> "User | None":
        """In any case, since phone keyboards capitalise the first letter."""
        exact = self.filter(username=self.model.normalize_username(name).strip())
        return exact.first() or self.filter(name_key=name_key(name)).first()

    def get_by_natural_key(self, username: str | None) -> "User":
        if person := self.named(username or ""):
            return person
        raise self.model.DoesNotExist

    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> "User":
        return super().create_superuser(username, email, password, is_admin=True, **fields)


class User(AbstractUser):
    """An admin, or else an expert. The role never changes: an admin has seen given labels."""

    # Null where an older account had the key before keys were stored: only its exact name finds this one.
    name_key = models.TextField(null=True, unique=True, editable=False)  # noqa: DJ001
    is_admin = models.BooleanField(default=False)
    invited_by = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="invited")
    # Other admins whose panels this expert has agreed to sit on.
    joined = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="guest_experts")

    objects: ClassVar[AccountManager] = AccountManager()

    class Meta:
        ordering = [Lower("username")]

    def save(self, *args: Any, **options: Any) -> None:
        if self._state.adding:
            self.name_key = name_key(self.username)
        super().save(*args, **options)

    def clean(self) -> None:
        super().clean()
        if self._state.adding and User.objects.named(self.username):
            raise ValidationError("This name is taken.")

    @property
    def is_invited(self) -> bool:
        """True until the person has taken up the account."""
        return self.last_login is None and not self.has_usable_password()

    @property
    def scope(self) -> str:
        """Where the jobs about this account are kept."""
        return f"account/{self.pk}/"

    @property
    def runs_the_site(self) -> bool:
        """True for an admin made at the server itself, such as the first one."""
        return self.is_admin and self.invited_by_id is None


def digest_of(token: str) -> str:
    """Only digests are stored, so that a leaked backup opens no account."""
    return hashlib.sha256(token.encode()).hexdigest()


class Link(models.Model):
    """An address that lets its holder do one thing until it expires."""

    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first-admin"
        PASSWORD = "password"
        SIGN_IN = "sign-in"
        JOIN = "join"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=16, choices=Purpose)
    # The account that the link opens or, for JOIN, the admin who asks.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    # The admin who may hold a copy. The link works only while they could make it again.
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
    reusable = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.purpose} link"


class ApiToken(models.Model):
    """Lets a script act as one admin in the JSON API."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=80)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_on = models.DateField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def ends_at(self) -> datetime | None:
        """The operator's limit holds for tokens that are older than it too."""
        limit = self.created_at + timedelta(days=settings.TOKEN_DAYS) if settings.TOKEN_DAYS else None
        return min(filter(None, [self.expires_at, limit]), default=None)

    @property
    def is_expired(self) -> bool:
        return self.ends_at is not None and self.ends_at <= timezone.now()


class Access(models.Model):
    """One line of the access log. It has no foreign keys, so that nothing takes it along when deleted."""

    class Action(StrEnum):
        SIGNED_IN = "signed in"
        SIGNED_OUT = "signed out"
        FAILED = "failed to sign in"
        REFUSED = "was refused"
        VIEWED = "viewed"
        DOWNLOADED = "downloaded"
        UPLOADED = "uploaded"
        SHARING = "changed sharing"
        DELETED = "deleted"
        LINK = "made a link"
        RESET = "reset an account"
        ACCOUNT = "changed an account"

    time = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=20)
    detail = models.TextField(blank=True)
    person = models.CharField(max_length=150, blank=True)  # whose account it concerns
    dataset = models.BigIntegerField(null=True)
    owner = models.CharField(max_length=150, blank=True)  # of that dataset, at the time
    address = models.CharField(max_length=45, blank=True)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.actor, self.action, self.detail, self.person]))
