"""How other sites can reach whoever runs this installation. Wikimedia insists on knowing."""

import re
from importlib.metadata import version

from django.conf import settings

from accounts.models import Contact
from picturable.errors import Refusal

ADVICE = (
    "Wikimedia's servers want a contact for whoever fetches from them. Give an email address or a "
    "web page, once."
)

_WIKIMEDIA = re.compile(
    r"\s*https?://(?:[^/?#@]*\.)?(?:wik(?:ipedia|imedia|idata|ibooks|inews|iquote|isource|iversity"
    r"|ivoyage|tionary)|mediawiki)\.org(?:[:/?#]|$)",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"(?=[!-'*-~]{1,200}$)(?:https?://.+\..+|.+@.+\..+)")


def current() -> str:
    stored = Contact.objects.values_list("address", flat=True)
    return settings.CONTACT or stored.first() or ""


def remember(address: str | None) -> None:
    """Stores a contact for all later crawls and downloads. An empty one changes nothing."""
    if address := (address or "").strip():
        if not _CONTACT.fullmatch(address):
            raise Refusal(
                "A contact is an email address or a web page, in plain ASCII.", field="contact"
            )
        Contact.objects.update_or_create(pk=1, defaults={"address": address})


def user_agent() -> str:
    agent, address = f"Picturable/{version('picturable')}", current()
    return f"{agent} ({address})" if address else agent


def is_lacking_for(*addresses: str) -> bool:
    return any(map(_WIKIMEDIA.match, addresses)) and not current()


def check_given_for(*addresses: str) -> None:
    if is_lacking_for(*addresses):
        raise Refusal(ADVICE, field="contact")
