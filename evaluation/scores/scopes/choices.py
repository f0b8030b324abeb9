"""What a user asks a leaderboard for, by name. Commands, pages and the API all pass these."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from django.http import QueryDict


class Choices(NamedTuple):
    """The defaults are the dataset's gold and judgments, test, exact matching and every row."""

    task: str | None = None
    gold: str | None = None
    split: str | None = None
    averaging: str | None = None
    sort: str | None = None
    match: str | None = None
    k: str | int | None = None
    judged: str | None = None
    mark: str | None = None
    rows: Sequence[str] = ()

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Self:
        """Picks the choices from a command's options or from an address."""
        rows = options.getlist("rows") if isinstance(options, QueryDict) else options.get("rows")
        chosen: dict[str, Any] = {name: options.get(name) for name in cls._fields}
        return cls(**chosen)._replace(rows=rows or ())

    @property
    def query(self) -> str:
        chosen = {name: value for name, value in self._asdict().items() if value}
        return urlencode(chosen, doseq=True)
