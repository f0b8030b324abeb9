"""What a user asks a leaderboard for, by name. Commands, pages and the API all pass these."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self


class Choices(NamedTuple):
    """The defaults are the newest gold and judgments, the test split and exact matching."""

    task: str | None = None
    gold: str | None = None
    split: str | None = None
    averaging: str | None = None
    sort: str | None = None
    match: str | None = None
    k: str | int | None = None
    judged: str | None = None
    mark: str | None = None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Self:
        return cls(*map(options.get, cls._fields))
