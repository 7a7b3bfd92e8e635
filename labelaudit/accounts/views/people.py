"""The People page: inviting, handing out links and deactivating."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from labelaudit.accounts import links, people, reach
from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.accounts.forms import InviteForm
from labelaudit.accounts.models import User

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@admin_required
def list_and_invite(request: SignedInRequest) -> HttpResponse:
    admin = request.user
    form = InviteForm(request.POST or None)
    if form.is_valid():
        person = form.save(admin)
        if person.email:
            messages.success(request, f"The invitation is being mailed to {person.email}.")
        return _show_password_link(request, person)
    known = people.people_known_to(admin).select_related("invited_by").prefetch_related("joined")
    beyond = reach.experts_beyond(admin)
    rows = [
        {
            "person": person,
            "may_set_password": reach.may_set_password(admin, person, beyond),
            "may_deactivate": people.may_deactivate(admin, person),
        }
        for person in known
    ]
    return render(request, "accounts/people.html", {"form": form, "rows": rows})


@admin_required
@require_POST
def password_link(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(people.people_known_to(request.user), pk=user_id)
    if not reach.may_set_password(request.user, person):
        raise PermissionDenied(
            "Only the admin who invited a person can make their link, and only while the account "
            "holds no data that is closed to them. Whoever looks after this server can make one."
        )
    return _show_password_link(request, person)


@admin_required
@require_POST
def join_link(request: SignedInRequest) -> HttpResponse:
    return _show_link(request, links.join_link(request.user), links.INVITATION_LIFETIME, None)


@admin_required
@require_POST
def set_active(request: SignedInRequest, user_id: int, active: bool) -> HttpResponse:
    person = get_object_or_404(people.people_known_to(request.user), pk=user_id)
    if not people.may_deactivate(request.user, person):
        raise PermissionDenied("Ask the first admin of this server to do this.")
    people.set_active(person, active, request.user)
    if active:
        messages.success(request, f"{person} can sign in again.")
    else:
        advice = "" if person.is_admin else " Replace them on the page of any run that still waits for them."
        messages.success(request, f"{person} can no longer sign in.{advice}")
    return redirect("accounts:people")


def _show_password_link(request: SignedInRequest, person: User) -> HttpResponse:
    path = links.password_link(person, request.user)
    return _show_link(request, path, links.password_link_lifetime(person), person)


def _show_link(request: SignedInRequest, path: str, lifetime: timedelta, person: User | None) -> HttpResponse:
    # Rendered at once, without a redirect, so that the token is never stored in a session or cookie.
    address = request.build_absolute_uri(path)
    context = {
        "address": address,
        "days": lifetime.days,
        "person": person,
        "only_here": urlsplit(address).hostname in LOOPBACK,
    }
    return render(request, "accounts/link.html", context)
