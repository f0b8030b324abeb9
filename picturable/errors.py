"""Errors that the user can correct, as opposed to bugs."""

from dataclasses import dataclass
from typing import Self


class Refusal(Exception):
    """A request that cannot be met. The message is shown to the user, so it names the cause.

    `field` is the input that mends it, by its name in the API. The message names no option and no
    label, because a command, a page and the API each point to the field in their own way.
    """

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Rejection:
    """A bad row that is skipped while the file's other rows are imported."""

    where: str
    reason: str
    field: str = ""

    @classmethod
    def of(cls, where: str, refusal: Refusal) -> Self:
        return cls(where, str(refusal), refusal.field)

    def as_json(self) -> dict[str, str]:
        row = {"where": self.where, "reason": self.reason}
        return row | {"field": self.field} if self.field else row


class NotFound(Refusal):
    """No object has the requested name."""


class Forbidden(Refusal):
    """The user lacks permission for the request."""


class TooMany(Refusal):
    """A quota or a rate limit has been reached."""


class Unavailable(Refusal):
    """Another server has failed in a way that a later try may mend."""


class NoAnswer(Refusal):
    """A system gives nothing for one item, which says nothing about the next."""


class NoWorker(Refusal):
    """The request needs a job, and no worker is running."""


class Conflict(Refusal):
    """The request was valid when it was made, but the data has changed since."""


class NoModel(Refusal):
    """A trained model, or something that the model needs, is gone or may no longer be used."""
