"""`picturable.connect`: a server's dataset, gold and runs, and submitting to its leaderboard."""

import io
import time
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests

from picturable.errors import Conflict, Forbidden, NotFound, Refusal, TooMany
from picturable.experiments.releases import Release, load, read_release
from picturable.experiments.results import Evaluation
from picturable.experiments.scoring import Answers
from picturable.files import atomic_write
from picturable.formats.datasets.trees import Archive
from picturable.formats.jsonl import json_lines
from picturable.tickets import TICKET_HEADER, pause_after

CONNECT_SECONDS, READ_SECONDS = 10, 600
REFUSALS = {401: Forbidden, 403: Forbidden, 404: NotFound, 409: Conflict, 429: TooMany}


class Connection:
    """One dataset of a server. Its items, gold and runs are fetched when they are first used."""

    def __init__(self, url: str, token: str, dataset: str | None, gold: str | None) -> None:
        self._url, self._token = url.rstrip("/").removesuffix("/api/v1"), token.strip()
        self._dataset, self._gold = dataset, gold

    @property
    def datasets(self) -> list[str]:
        return [dataset["name"] for dataset in self._json("GET", "datasets")]

    def dataset(self, name: str, gold: str | None = None) -> "Connection":
        return Connection(self._url, self._token, name, gold)

    @cached_property
    def release(self) -> Release:
        response = self._ask("GET", self._path("release"), params=self._options(pictures=False))
        archive = Archive(io.BytesIO(response.content))
        return read_release(lambda: nullcontext(archive))

    @property
    def items(self) -> list[dict[str, Any]]:
        return self.release.items

    @property
    def gold(self) -> dict[str, list[list[str]]]:
        return self.release.gold

    @property
    def runs(self) -> dict[str, dict[str, list[str]]]:
        return self.release.runs

    def split(self, name: str) -> Release:
        return self.release.split(name)

    def evaluate(
        self, answers: str | Answers, measures: str | Iterable[str] = ("f1@10",), **options: Any
    ) -> Evaluation:
        return self.release.evaluate(answers, measures, **options)

    def download(self, file: str | PathLike[str]) -> Release:
        """Saves the release with its pictures as a zip, and loads it."""
        options = self._options(pictures=True)
        response = self._ask("GET", self._path("release"), params=options, stream=True)
        with response, atomic_write(Path(file)) as target:
            target.writelines(response.iter_content(2**20))
        return load(file)

    def leaderboard(self, **choices: Any) -> dict[str, Any]:
        """Returns what `picturable leaderboard --format json` prints."""
        options = {"gold": self._gold} | choices
        board: dict[str, Any] = self._json("GET", self._path("leaderboard"), params=options)
        return board

    def submit(self, answers: Answers, name: str, *, replace: bool = False) -> dict[str, Any]:
        """Puts tags, by item id, on the leaderboard. The result has any warnings."""
        rows = (
            {"id": item, "tags": tags if isinstance(tags, str) else list(tags)}
            for item, tags in answers.items()
        )
        files = {"file": ("answers.jsonl", "".join(json_lines(rows)).encode())}
        path, fields = self._path("submissions"), {"system": name, "replace": replace}
        report: dict[str, Any] = self._json("POST", path, data=fields, files=files)
        # The runs that were fetched lack this one.
        vars(self).pop("release", None)
        return report

    def _options(self, *, pictures: bool) -> dict[str, Any]:
        return {"gold": self._gold, "pictures": pictures, "card": pictures}

    def _path(self, route: str) -> str:
        if self._dataset is None:
            if len(known := self.datasets) != 1:
                raise Refusal(f"Name a dataset. The server has: {', '.join(known) or 'none'}.")
            self._dataset = known[0]
        return f"datasets/{quote(self._dataset, safe='')}/{route}"

    def _json(self, method: str, path: str, **request: Any) -> Any:
        try:
            return self._ask(method, path, **request).json()
        except requests.JSONDecodeError:
            raise Refusal(f"{self._url} does not answer as Picturable does.") from None

    def _ask(self, method: str, path: str, **request: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self._token}"}
        for attempts in count():
            try:
                response = requests.request(
                    method,
                    f"{self._url}/api/v1/{path}",
                    headers=headers,
                    timeout=(CONNECT_SECONDS, READ_SECONDS),
                    allow_redirects=False,
                    **request,
                )
            except requests.RequestException as error:
                raise Refusal(f"{self._url} gave no answer ({type(error).__name__}).") from None
            if TICKET_HEADER not in response.headers:
                break
            headers[TICKET_HEADER] = response.headers[TICKET_HEADER]
            time.sleep(pause_after(attempts))
        if response.is_redirect:
            raise Refusal(f"{self._url} has moved to {response.headers['Location']}.")
        if not response.ok:
            raise self._refusal_in(response)
        return response

    def _refusal_in(self, response: requests.Response) -> Refusal:
        kind = REFUSALS.get(response.status_code, Refusal)
        if response.status_code == requests.codes.unauthorized:
            return kind("The server does not know this token. Make one on your account page.")
        try:
            body = response.json()
            return kind(str(body["detail"]), field=body.get("field", ""))
        except (ValueError, LookupError, TypeError):
            return kind(f"{self._url} answered {response.status_code} {response.reason}.")


def connect(
    url: str, token: str, dataset: str | None = None, gold: str | None = None
) -> Connection:
    """`dataset` may be left out if the server has only one. `gold` defaults to the dataset's."""
    return Connection(url, token, dataset, gold)
