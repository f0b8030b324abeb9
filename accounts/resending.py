"""A form that is sent twice, by a double click or a reload, takes effect once.

Django masks the CSRF token afresh for every page that it renders. Two requests with the same masked
token, address and fields are therefore one form, sent twice. This needs nothing from a template.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts.access import SignedInRequest
from accounts.credentials import Secret
from accounts.models import SentForm, User, new_secret
from common import locks
from common.web import View

# After this long, the sender has gone back to the page and means to repeat the action.
REPEAT_WINDOW = timedelta(seconds=30)


def once_per_form(get_response: View) -> View:
    """Gives a repeat of the sender's last form the redirect that the first request got."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_page_form(request) or not isinstance(request.user, User):
            return get_response(request)
        sender, digest = request.user.pk, _digest(request, "receipt")
        # The second click waits for the first. Forms share 256 locks, as each lock may be a file.
        # Annotators have their own, so that they never wait for a researcher's slow form.
        group = "researchers" if request.user.is_researcher else "annotators"
        with locks.exclusive(f"form of {group} {digest[:2]}"):
            receipts = SentForm.objects.filter(sender=sender).exclude(location="")
            recent = receipts.filter(sent_at__gt=timezone.now() - REPEAT_WINDOW)
            if receipt := recent.filter(digest=digest).first():
                messages.info(request, _("The form arrived twice, and took effect once."))
                return HttpResponseRedirect(receipt.location)
            response = get_response(request)
            if isinstance(response, HttpResponseRedirect):
                with transaction.atomic():
                    receipts.delete()
                    SentForm(digest, sender, response.url).save()
            return response

    return middleware


@contextmanager
def secret_of_form(request: SignedInRequest) -> Iterator[Secret]:
    """Yields the secret for a link or a token that the form makes.

    The secret is derived from the form, so a reload shows it again although it is not stored.
    """
    if not _is_page_form(request):
        yield Secret(new_secret())
        return
    with transaction.atomic():
        digest = _digest(request, "receipt")
        _, is_new = SentForm.objects.get_or_create(digest=digest, sender=request.user.pk)
        yield Secret(_digest(request, "secret"), is_new)


def _is_page_form(request: HttpRequest) -> bool:
    """A script that copies the shorter, unmasked token from the cookie is left alone."""
    return (
        request.method == "POST"
        and not request.path.startswith("/api/")
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _digest(request: HttpRequest, purpose: str) -> str:
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    form = [request.user.pk, request.get_full_path(), list(request.POST.lists()), files]
    return salted_hmac(f"form {purpose}", ascii(form), algorithm="sha256").hexdigest()
