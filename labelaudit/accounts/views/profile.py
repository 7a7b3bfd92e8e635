"""One's own account: password, email address and API tokens."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from labelaudit.accounts import log
from labelaudit.accounts.access import SignedInRequest, admin_required
from labelaudit.accounts.forms import ChangeEmailForm, ChangePasswordForm, TokenForm
from labelaudit.accounts.tokens import create_token, revoke


@login_required
@sensitive_post_parameters()
def profile(request: SignedInRequest) -> HttpResponse:
    change = request.POST.get("change")
    password_form = ChangePasswordForm(request.user, request.POST if change == "password" else None)
    email_form = ChangeEmailForm(request.user, request.POST if change == "email" else None)
    if settings.PASSWORDS and password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
    elif email_form.is_valid():
        email_form.save()
        messages.success(request, "Your email address is saved.")
    else:
        context = {"password_form": password_form, "email_form": email_form}
        return render(request, "accounts/profile.html", context)
    log.record_own_change(request.user, f"changed the {change}")
    return redirect("accounts:profile")


@admin_required
def tokens(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    secret = create_token(request.user, **form.cleaned_data) if form.is_valid() else None
    context = {"form": TokenForm() if secret else form, "secret": secret}
    return render(request, "accounts/tokens.html", context)


@admin_required
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    revoke(get_object_or_404(request.user.api_tokens, pk=token_id))
    messages.success(request, "The token no longer works.")
    return redirect("accounts:tokens")
