from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.validators import UnicodeUsernameValidator

from labelaudit.accounts import people
from labelaudit.accounts.mail import mail_enabled
from labelaudit.accounts.models import User

NAME_HELP = "Used to sign in. Letters, digits and . - _ @ without spaces."
PASSWORD_HELP = "At least 10 characters. A few unrelated words make a good one."
EMAIL_HELP = "For notices and for resetting your password, if this server sends mail."
USUAL_TOKEN_DAYS = 90


def email_field(help_text: str) -> forms.EmailField:
    return forms.EmailField(
        label="Email address (optional)", required=False, max_length=254, help_text=help_text
    )


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "The username or the password is wrong.",
    }

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.user_cache = get_adapter().authenticate(self.request, **self.cleaned_data)
            if self.user_cache is None:
                raise self.get_invalid_login_error()
        return self.cleaned_data


class ForgottenPasswordForm(forms.Form):
    account = forms.CharField(label="Username or email address", max_length=254)


class InviteExpertForm(forms.Form):
    username = auth_forms.UsernameField(
        max_length=150,
        help_text=NAME_HELP,
        validators=[UnicodeUsernameValidator(message="Use only letters, digits and . - _ @ without spaces.")],
    )
    email = email_field("The invitation is mailed there.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["username"].widget.attrs["autocomplete"] = "off"
        if not mail_enabled():
            del self.fields["email"]

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.named(username):
            raise forms.ValidationError(
                "This name is taken. If it is the person you mean, send them a joining link "
                "from the People page; otherwise choose another name."
            )
        return username

    def save(self, by: User) -> User:
        data = self.cleaned_data
        return people.invite(
            by, data["username"], data.get("email", ""), is_admin=data.get("role") == "admin"
        )


class InviteForm(InviteExpertForm):
    role = forms.ChoiceField(
        choices=[("expert", "Expert: answers surveys"), ("admin", "Admin: uploads tables and runs audits")],
        initial="expert",
        widget=forms.RadioSelect,
        help_text="The role cannot change. Admins see given labels, so they never sit on a panel.",
    )


class FirstAdminForm(auth_forms.BaseUserCreationForm):
    email = email_field(EMAIL_HELP)

    class Meta:
        model = User
        fields = ["username", "email"]
        field_classes = {"username": auth_forms.UsernameField}
        help_texts = {"username": NAME_HELP}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.instance.is_admin = True
        _shorten_help(self.fields["password1"], self.fields["password2"])


class ChoosePasswordForm(auth_forms.SetPasswordForm):
    """Shows the email address too: somebody else may have typed it, and it can reset the password."""

    email = email_field(EMAIL_HELP)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data, initial={"email": user.email})
        _shorten_help(self.fields["new_password1"], self.fields["new_password2"])

    def save(self, commit: bool = True) -> User:
        self.user.email = self.cleaned_data["email"]
        self.user.links.all().delete()
        self.user.socialaccount_set.all().delete()  # whoever had the account before may have connected it
        return super().save(commit)


class ChangePasswordForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["old_password"].widget.attrs.pop("autofocus")
        _shorten_help(self.fields["new_password1"], self.fields["new_password2"])

    def save(self, commit: bool = True) -> User:
        self.user.links.all().delete()
        return super().save(commit)


class ChangeEmailForm(forms.Form):
    email = email_field(EMAIL_HELP)
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user
        if not (settings.PASSWORDS and user.has_usable_password()):
            del self.fields["password"]

    def clean_password(self) -> None:
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError("This password is wrong.")

    def save(self) -> None:
        self.user.email = self.cleaned_data["email"]
        self.user.save(update_fields=["email"])
        # They may have gone to the old address.
        self.user.links.all().delete()


class TokenForm(forms.Form):
    name = forms.CharField(label="What will use the token?", max_length=80)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        limit = settings.TOKEN_DAYS
        self.fields["days"] = forms.IntegerField(
            label="Days until it expires",
            required=False,
            initial=min(USUAL_TOKEN_DAYS, limit or USUAL_TOKEN_DAYS),
            min_value=1,
            max_value=limit or 36_500,
            help_text=f"At most {limit:,} on this server." if limit else "Leave it empty for no end.",
        )


def _shorten_help(password: forms.Field, repeated: forms.Field) -> None:
    password.help_text = PASSWORD_HELP
    repeated.label = "The same password again"
    repeated.help_text = ""
