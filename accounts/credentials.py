"""API tokens and one-time links. Each secret is shown once, and only its digest is stored."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.models import OneTimeLink, User, digest_of, new_secret
from common.plain_sql import first_where
from picturable.errors import Conflict, NotFound

LINK_LIFETIME = timedelta(days=7)


class Secret(NamedTuple):
    value: str
    is_new: bool = True
    """False if an earlier request issued the secret, which is now only shown again."""


def issue_token(user: User, label: str, secret: Secret | None = None) -> str:
    secret = secret or Secret(new_secret())
    # The prefix lets a secret scanner spot a leaked token.
    token = f"pct_{secret.value}"
    if secret.is_new:
        user.tokens.create(label=label, digest=digest_of(token))
    elif owner_of_token(token) is None:
        raise Conflict("The token that this page showed has been revoked.")
    return token


def revoke_tokens(user: User) -> str:
    """Deletes all of the user's API tokens, and returns a message that says how many."""
    count, _ = user.tokens.all().delete()
    noun = "token" if count == 1 else "tokens"
    return f"Revoked {count} {noun} of {user}."


def owner_of_token(secret: str) -> User | None:
    owns_it = "id = (SELECT user_id FROM accounts_apitoken WHERE digest = %(digest)s)"
    return first_where(User, owns_it, digest=digest_of(secret))


def issue_link(user: User, purpose: OneTimeLink.Purpose, secret: Secret | None = None) -> str:
    """Creates a link that replaces the user's earlier link, if any, and returns its path."""
    secret = secret or Secret(new_secret())
    if secret.is_new:
        OneTimeLink.objects.update_or_create(
            user=user,
            defaults={
                "purpose": purpose,
                "digest": digest_of(secret.value),
                "expires_at": timezone.now() + LINK_LIFETIME,
            },
        )
    else:
        live_link(secret.value, purpose)
    return reverse(purpose.value, args=[secret.value])


def live_link(secret: str, purpose: OneTimeLink.Purpose) -> OneTimeLink:
    link = OneTimeLink.objects.filter(
        digest=digest_of(secret), purpose=purpose, expires_at__gt=timezone.now()
    ).first()
    if link is None:
        raise _dead_link()
    return link


def use_up(link: OneTimeLink) -> None:
    # If two requests race to use the same link, only one of them deletes the row.
    deleted, _ = OneTimeLink.objects.filter(digest=link.digest).delete()
    if not deleted:
        raise _dead_link()


def _dead_link() -> NotFound:
    message = _("This link has been used, or has expired. Ask an admin for a new one.")
    # The command is for whoever runs the server, and only English pages are theirs.
    is_english = get_language() == settings.LANGUAGE_CODE
    advice = " On the server, “picturable user link NAME” makes one." if is_english else ""
    return NotFound(message + advice)
