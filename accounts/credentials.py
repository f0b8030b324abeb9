"""API tokens and one-time links. Each secret is shown once, and only its digest is stored."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.models import OneTimeLink, User, digest_of, new_secret
from picturable.errors import NotFound

LINK_LIFETIME = timedelta(days=7)
DEAD_LINK = (
    "This link has been used, or has expired. Ask an admin for a new one, "
    "or run “picturable user link NAME” on the server."
)


def issue_token(user: User, label: str) -> str:
    # The prefix lets a secret scanner spot a leaked token.
    secret = f"pct_{new_secret()}"
    user.tokens.create(label=label, digest=digest_of(secret))
    return secret


def revoke_tokens(user: User) -> str:
    """Says what it did."""
    count, _ = user.tokens.all().delete()
    return f"Revoked {count} token{'s' * (count != 1)} of {user}."


def owner_of_token(secret: str) -> User | None:
    return next(iter(User.objects.filter(tokens__digest=digest_of(secret))), None)


def issue_link(user: User, purpose: OneTimeLink.Purpose) -> str:
    """The path of a new link, which replaces any earlier one of this user."""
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
        raise NotFound(DEAD_LINK)
    return link


def use_up(link: OneTimeLink) -> None:
    # Of two requests that race for a link, only one deletes it.
    deleted, _ = OneTimeLink.objects.filter(digest=link.digest).delete()
    if not deleted:
        raise NotFound(DEAD_LINK)
