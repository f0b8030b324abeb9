"""Times an annotator and a reader on a quiet server, and then while others keep it busy.

python -m benchmarks.busy_server LISTING VOCABULARY [COMMAND...]

LISTING is a dataset's items.jsonl, with its pictures. Each COMMAND is the `picturable` of another
version, which then gets the same load. `Load.keep_busy` says what the others do.
"""

import io
import json
import re
import sys
import threading
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from http.client import HTTPConnection
from itertools import count, cycle
from pathlib import Path
from statistics import quantiles
from typing import Any
from urllib.parse import urlsplit

import psutil
import requests

from benchmarks.installation import EXECUTABLE, Installation, installation, peak_megabytes
from picturable.tickets import TICKET_HEADER

ITEMS, ANNOTATORS, UNSCORED_RUNS = 300, 4, 25
SECONDS, PAUSE_SECONDS = 30, 0.2
Headers = dict[str, str]


def archive_of(listing: Path, rows: list[Any]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("items.jsonl", "\n".join(map(json.dumps, rows)))
        for image in {row["image"] for row in rows}:
            archive.write(listing.parent / image, image)
    return file.getvalue()


def in_thread(action: Callable[[], object], seconds: float = 0) -> threading.Thread:
    """Does the action once, and again until the time is up."""
    deadline = time.monotonic() + seconds

    def repeat() -> None:
        action()
        while time.monotonic() < deadline:
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    return thread


class Load:
    def __init__(self, site: Installation, listing: Path, rows: list[Any]) -> None:
        self.site, self.statuses = site, Counter[str]()
        self._listing, self._rows, self._numbers = listing, rows, count()
        names = [f"annotator{number}" for number in range(ANNOTATORS)]
        tokens = [*site.tokens("someone", role="admin"), *site.tokens(*names)]
        self._admin, *self._annotators = ({"Authorization": f"Bearer {one}"} for one in tokens)
        self._browser = requests.Session()
        self._browser.get(re.findall(r"http\S+/sign-in/\S+", site.log)[0]).raise_for_status()

    def call(
        self, method: str, path: str, headers: Headers | None = None, **options: Any
    ) -> requests.Response:
        address, headers = f"{self.site.url}/api/v1/{path}", headers or self._admin
        reply = requests.request(method, address, headers=headers, timeout=600, **options)
        if TICKET_HEADER in reply.headers:
            time.sleep(1)
            ticket = {TICKET_HEADER: reply.headers[TICKET_HEADER]}
            return self.call(method, path, headers | ticket, **options)
        self.statuses[f"{path.rpartition('/')[2]} {reply.status_code}"] += 1
        return reply

    def submit(self, guess_count: int) -> None:
        number = next(self._numbers)
        guesses = [f"guess{number + rank}" for rank in range(guess_count)]
        rows = ({"id": row["id"], "tags": guesses} for row in self._rows[:ITEMS])
        files = {"file": ("answers.jsonl", "\n".join(map(json.dumps, rows)))}
        self.call("POST", "datasets/d/submissions", data={"system": f"s{number}"}, files=files)

    def work(self, seconds: float) -> dict[str, list[float]]:
        """Returns the seconds of each call that the annotators and the reader make."""
        times, typed = defaultdict(list), cycle(["bri", "water", "ce", "mount", "an"])

        def answer(headers: Headers) -> None:
            claimed = self.call("POST", "campaigns/study/next", headers)
            terms = self.call(
                "GET", "campaigns/study/terms", headers, params={"typed": next(typed)}
            )
            work = claimed.json()
            word = next(word for word in work["words"] if word["group"] >= 0)
            tags = [{"start": word["start"], "end": word["end"]}]
            path = f"assignments/{work['assignment']}/submit"
            sent = self.call("POST", path, headers, json={"tags": tags})
            for name, reply in [("next", claimed), ("submit", sent), ("terms", terms)]:
                times[name].append(reply.elapsed.total_seconds())
            time.sleep(PAUSE_SECONDS)

        def read() -> None:
            page = self._browser.get(f"{self.site.url}/datasets/d/", allow_redirects=False)
            self.statuses[f"page {page.status_code}"] += 1
            times["page"].append(page.elapsed.total_seconds())
            time.sleep(PAUSE_SECONDS)

        threads = [in_thread(partial(answer, one), seconds) for one in self._annotators]
        for thread in [*threads, in_thread(read, seconds)]:
            thread.join()
        return times

    def keep_busy(self, stack: ExitStack) -> None:
        """Starts the others' work. Leaving the stack waits for it."""
        for _ in range(UNSCORED_RUNS):
            self.submit(10)
        archive = archive_of(self._listing, self._rows)
        self.call("POST", "datasets/more/imports", files={"file": ("a.zip", archive)})
        text = " ".join(row["text"] for row in self._rows)[:50_000]
        image = (self._listing.parent / self._rows[0]["image"]).read_bytes()
        tag = partial(self.call, "POST", "tag", data={"text": text}, files={"image": image})
        semantic = partial(self.call, "GET", "datasets/d/leaderboard", params={"match": "semantic"})
        threads = [
            in_thread(semantic),
            *(in_thread(self._abandon_a_release) for _ in range(4)),
            in_thread(partial(self.submit, 1000), SECONDS),
            *(in_thread(tag, SECONDS) for _ in range(8)),
        ]
        for thread in threads:
            stack.callback(thread.join)
        upload = ("POST", "datasets/d/imports", self._admin | {"Content-Length": "1000000"})
        for method, path, headers in [upload, ("GET", "datasets/d/inputs/test", self._admin)] * 20:
            stalled = stack.enter_context(closing(HTTPConnection(urlsplit(self.site.url).netloc)))
            stalled.request(method, f"/api/v1/{path}", headers=headers)

    def _abandon_a_release(self) -> None:
        with suppress(requests.Timeout):
            address = f"{self.site.url}/api/v1/datasets/d/release"
            requests.get(address, headers=self._admin, timeout=2)


def idle_size(executable: Path) -> dict[str, int]:
    """Memory that processes share is counted once."""
    with installation(executable, {"PICTURABLE_PROCESSES": "1"}) as site:
        site.serve("--no-tour")
        time.sleep(10)
        assert site.server
        server = psutil.Process(site.server.pid)
        family = [server, *server.children(recursive=True)]
        megabytes = sum(process.memory_full_info().pss for process in family) // 10**6
        return {"processes": len(family), "mb": megabytes}


def milliseconds(times: dict[str, list[float]]) -> dict[str, float]:
    """Returns the 95th percentile of each call. A stalled server may have answered only once."""
    return {
        name: round(1000 * quantiles(seconds * 2, n=20, method="inclusive")[-1], 1)
        for name, seconds in sorted(times.items())
    }


def measure(executable: Path, listing: Path, vocabulary: Path) -> dict[str, Any]:
    rows = [json.loads(line) for line in listing.read_text().splitlines()]
    with installation(executable) as site:
        (site.folder / "first.zip").write_bytes(archive_of(listing, rows[:ITEMS]))
        site.run("import", "first.zip", "--dataset", "d")
        site.run("dataset", "split", "d", "--shares", 0, 0, 100)
        site.run("knowledge", "add", "vocabulary", vocabulary.resolve())
        rules = ["--min-tags", 1, "--own-words", "--vocabulary", 1]
        site.run("campaign", "create", "study", "--dataset", "d", *rules)
        site.serve("--no-tour")
        load = Load(site, listing, rows)
        load.work(3)
        quiet = milliseconds(load.work(SECONDS))
        with ExitStack() as others:
            load.keep_busy(others)
            times = load.work(SECONDS)
        busy = milliseconds(times)
        return {
            "quiet_ms": quiet,
            "busy_ms": busy,
            "ratios": {name: round(busy[name] / quiet[name], 2) for name in quiet},
            "longest_ms": {name: round(1000 * max(times[name])) for name in quiet},
            "calls": load.statuses,
            "peak_mb": peak_megabytes(site),
        }


def main(listing: Path, vocabulary: Path, *others: Path) -> None:
    for executable in (EXECUTABLE, *others):
        figures = measure(executable, listing, vocabulary) | {"idle": idle_size(executable)}
        print(executable, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
