"""A forgotten password."""

import time

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labelaudit.accounts import mail
from labelaudit.accounts.forms import ForgottenPasswordForm
from labelaudit.accounts.models import User

SECONDS_BETWEEN_MAILS = 15 * 60


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """The page is the same whether or not the account exists."""
    form = ForgottenPasswordForm(request.POST or None)
    if form.is_valid():
        account = form.cleaned_data["account"]
        period = int(time.time() // SECONDS_BETWEEN_MAILS)
        named = User.objects.named(account)
        for person in User.objects.filter(Q(pk=named.pk if named else None) | Q(email__iexact=account)):
            mail.notify([person], "reset", scope=person.scope, key=str(period))
    context = {"form": form, "sent": form.is_valid(), "mail_enabled": mail.mail_enabled()}
    return render(request, "registration/forgotten.html", context)
