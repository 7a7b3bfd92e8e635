"""Opening a link. Only a POST uses it up, because mail scanners and chat previews follow links."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from labelaudit.accounts import adapters, log, people, sign_on
from labelaudit.accounts.forms import ChoosePasswordForm, FirstAdminForm, InviteExpertForm
from labelaudit.accounts.links import find_link, password_link, use_up
from labelaudit.accounts.models import Link, User, digest_of

CAME_BY = "link"


@login_not_required
@sensitive_post_parameters()
def open_link(request: HttpRequest) -> HttpResponse:
    link = find_link(request.GET.get("token", ""))
    if link is None:
        return _expired(request)
    if link.user is None:
        return _make_first_admin(request, link)
    if link.purpose == Link.Purpose.PASSWORD:
        return _choose_password(request, link, link.user)
    if link.purpose == Link.Purpose.JOIN:
        return _join(request, link, link.user)
    return _confirm_sign_in(request, link, link.user)


def _make_first_admin(request: HttpRequest, link: Link) -> HttpResponse:
    if User.objects.filter(is_admin=True).exists():
        return _expired(request)
    form = (FirstAdminForm if settings.PASSWORDS else InviteExpertForm)(request.POST or None)
    if not form.is_valid():
        return render(request, "registration/first_admin.html", {"form": form})
    with transaction.atomic():
        if not use_up(link):
            return _expired(request)
        if isinstance(form, FirstAdminForm):
            return _sign_in(request, form.save())
        return redirect(password_link(people.invite(None, form.cleaned_data["username"], is_admin=True)))


def _choose_password(request: HttpRequest, link: Link, person: User) -> HttpResponse:
    if "sign_on" in request.POST:
        return sign_on.start(request, link=link.pk)
    form = ChoosePasswordForm(person, request.POST or None)
    if not (settings.PASSWORDS and form.is_valid()):
        return render(request, "registration/choose_password.html", {"form": form, "person": person})
    with transaction.atomic():
        return _sign_in(request, form.save()) if use_up(link) else _expired(request)


def _confirm_sign_in(request: HttpRequest, link: Link, person: User) -> HttpResponse:
    if request.method != "POST":
        return render(request, "registration/confirm_sign_in.html", {"person": person})
    return _sign_in(request, person) if use_up(link) else _expired(request)


def _join(request: HttpRequest, link: Link, admin: User) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    if request.method != "POST" or request.user.is_admin:
        return render(request, "accounts/join.html", {"admin": admin})
    with transaction.atomic():
        if not use_up(link):
            return _expired(request)
        people.join(request.user, admin)
    messages.success(request, f"{admin} can now send you surveys.")
    return redirect("/")


def _sign_in(request: HttpRequest, person: User) -> HttpResponse:
    response = adapters.sign_in(request, person, "a link")
    request.session[CAME_BY] = _digest(request)
    return response


def _digest(request: HttpRequest) -> str:
    return digest_of(request.GET.get("token", ""))


def _expired(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated and request.session.get(CAME_BY) == _digest(request):
        return redirect("/")  # a second tap on the link that has just signed them in
    log.record_failure("a link that does not work", once=True)
    return render(request, "registration/expired.html", status=410)
