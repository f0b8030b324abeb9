"""API tokens and one-time links. Each secret is shown once, and only its digest is stored."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.models import OneTimeLink, User, digest_of, new_secret
from picturable.errors import NotFound

LINK_LIFETIME = timedelta(days=7)
DEAD_LINK_MESSAGE = (
    "This link has been used, or has expired. Ask an admin for a new one, "
    "or run “picturable user link NAME” on the server."
)


def issue_token(user: User, label: str) -> str:
    # The prefix lets a secret scanner spot a leaked token.
    secret = f"pct_{new_secret()}"
    user.tokens.create(label=label, digest=digest_of(secret))
    return secret


def revoke_tokens(user: User) -> str:
    """Deletes all of the user's API tokens, and returns a message that says how many."""
    count, _ = user.tokens.all().delete()
    noun = "token" if count == 1 else "tokens"
    return f"Revoked {count} {noun} of {user}."


def owner_of_token(secret: str) -> User | None:
    return next(iter(User.objects.filter(tokens__digest=digest_of(secret))), None)


def issue_link(user: User, purpose: OneTimeLink.Purpose) -> str:
    """Creates a link that replaces the user's earlier link, if any, and returns its path."""
    secret = new_secret()
    OneTimeLink.objects.update_or_create(
        user=user,
        defaults={
            "purpose": purpose,
            "digest": digest_of(secret),
            "expires_at": timezone.now() + LINK_LIFETIME,
        },
    )
    return reverse(purpose.value, args=[secret])


def live_link(secret: str, purpose: OneTimeLink.Purpose) -> OneTimeLink:
    link = OneTimeLink.objects.filter(
        digest=digest_of(secret), purpose=purpose, expires_at__gt=timezone.now()
    ).first()
    if link is None:
        raise NotFound(DEAD_LINK_MESSAGE)
    return link


def use_up(link: OneTimeLink) -> None:
    # If two requests race to use the same link, only one of them deletes the row.
    deleted, _ = OneTimeLink.objects.filter(digest=link.digest).delete()
    if not deleted:
        raise NotFound(DEAD_LINK_MESSAGE)
