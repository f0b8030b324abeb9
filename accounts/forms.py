from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import throttling
from accounts.models import ACCOUNT_ROLES, User


class SignInForm(AuthenticationForm):
    # Django's default message says that names may be case-sensitive, which is not true here.
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": gettext_lazy("The name or the password is wrong."),
    }

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if self.errors:
            return self.cleaned_data
        throttling.count_attempt(self.request, self.cleaned_data["username"])
        cleaned = super().clean()
        throttling.forgive(cleaned["username"])
        return cleaned


class PersonForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    role = forms.ChoiceField(
        choices=[(role, role) for role in ACCOUNT_ROLES],
        help_text="Annotators tag pictures. Researchers also see datasets and run taggers. "
        "Admins also import, and manage campaigns and people.",
    )


class TokenForm(forms.Form):
    label = forms.CharField(label=gettext_lazy("What is the token for?"), max_length=100)


def password_form(user: User, data: Any, *, ask_for_old: bool) -> "SetPasswordForm[User]":
    form = PasswordChangeForm(user, data) if ask_for_old else SetPasswordForm(user, data)
    if ask_for_old:
        # Autofocus would scroll a phone's screen away from a new token, which is shown only once.
        del form.fields["old_password"].widget.attrs["autofocus"]
    form.fields["new_password1"].help_text = _("At least 8 characters, and not a common password.")
    form.fields["new_password2"].label = _("New password again")
    form.fields["new_password2"].help_text = ""
    return form
