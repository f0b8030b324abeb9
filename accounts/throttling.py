"""A limit on password guesses. Counts are in the database, so all web processes share them."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import SignInAttempt, digest_of
from picturable.errors import TooMany

WINDOW_MINUTES = 15
MAX_FOR_A_NAME = 10
MAX_ATTEMPTS_PER_ADDRESS = 50


def count_attempt(request: HttpRequest, name: str) -> None:
    """Records a sign-in attempt, and raises `TooMany` if it is over a limit.

    Call this before checking the password, so that concurrent guesses are counted too.
    """
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    attempt = attempts.create(name=_digest(name), address=_digest(_address_of(request)))
    if (
        attempts.filter(name=attempt.name).count() > MAX_FOR_A_NAME
        or attempts.filter(address=attempt.address).count() > MAX_ATTEMPTS_PER_ADDRESS
    ):
        # A refused attempt does not count, or retrying would extend the lockout for ever.
        attempt.delete()
        raise TooMany(
            _(
                "There have been too many wrong passwords. Try again in %(count)s minutes, "
                "or ask an admin for a password link."
            )
            % {"count": WINDOW_MINUTES}
        )


def forgive(name: str) -> None:
    SignInAttempt.objects.filter(name=_digest(name)).delete()


def _digest(text: str) -> str:
    """Hashes a name or an address, because people sometimes type a password as their name."""
    # The text is upper-cased first because PostgreSQL's case-insensitive lookup of a name treats a
    # dotless i as an i.
    return digest_of(text.upper().casefold())


def _address_of(request: HttpRequest) -> str:
    """Returns the client's IP address.

    Behind the HTTPS proxy this is the last entry of X-Forwarded-For, because a client can forge the
    earlier entries.
    """
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_SSL_REDIRECT else None
    return forwarded.rpartition(",")[2].strip() if forwarded else request.META["REMOTE_ADDR"]
