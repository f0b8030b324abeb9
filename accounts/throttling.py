"""A limit on guessing passwords. It counts in the database, so it holds across web processes."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import SignInAttempt, digest_of
from picturable.errors import TooMany

WINDOW_MINUTES = 15
MAX_FOR_A_NAME = 10
MAX_FROM_AN_ADDRESS = 50


def count_attempt(request: HttpRequest, name: str) -> None:
    """Before the password is checked, so that guesses sent side by side are counted too."""
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    attempt = attempts.create(name=_digest(name), address=_digest(_address_of(request)))
    if (
        attempts.filter(name=attempt.name).count() > MAX_FOR_A_NAME
        or attempts.filter(address=attempt.address).count() > MAX_FROM_AN_ADDRESS
    ):
        attempt.delete()  # Or knocking would keep the door shut for ever.
        raise TooMany(
            f"There have been too many wrong passwords. Try again in {WINDOW_MINUTES} minutes, "
            "or ask an admin for a password link."
        )


def forgive(name: str) -> None:
    SignInAttempt.objects.filter(name=_digest(name)).delete()


def _digest(text: str) -> str:
    """People type their password into the name's field now and then."""
    # Through upper case, as PostgreSQL takes a dotless i for an i when it looks a name up.
    return digest_of(text.upper().casefold())


def _address_of(request: HttpRequest) -> str:
    """Behind the HTTPS proxy it is the last one forwarded: a client can make up the others."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_SSL_REDIRECT else None
    return forwarded.rpartition(",")[2].strip() if forwarded else request.META["REMOTE_ADDR"]
