"""Errors that the user can correct, as opposed to bugs."""

from typing import NamedTuple


class Rejection(NamedTuple):
    """A bad row that is skipped while the file's other rows are imported."""

    where: str
    reason: str


class Refusal(Exception):
    """A request that cannot be met. The message is shown to the user, so it names the cause."""


class NotFound(Refusal):
    """No object has the requested name."""


class Forbidden(Refusal):
    """The user lacks permission for the request."""


class TooMany(Refusal):
    """A quota or a rate limit has been reached."""


class Conflict(Refusal):
    """The request was valid when it was made, but the data has changed since."""


class NoModel(Refusal):
    """A trained model, or something that the model needs, is gone or may no longer be used."""
