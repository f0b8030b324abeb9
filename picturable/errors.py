"""Errors that are the user's to mend, as opposed to bugs."""

from typing import NamedTuple


class Rejection(NamedTuple):
    """A bad row of a file whose other rows go in."""

    where: str
    reason: str


class Refusal(Exception):
    """A request that cannot be met. The message is shown as it is, so it names the cause."""


class NotFound(Refusal):
    """Nothing goes by the name that was given."""


class Forbidden(Refusal):
    """This person may not do that."""


class TooMany(Refusal):
    """An allowance is used up for now."""


class Conflict(Refusal):
    """The request was sound, but things have moved on since it was made."""
