"""Times an annotator on a quiet server, and then while others keep the same server busy.

python -m benchmarks.busy_server LISTING

LISTING is a dataset's items.jsonl, with its pictures. The others are 40 stalled connections, eight
people who tag on request without a pause, an import, and large submissions one after another.
"""

import io
import json
import sys
import threading
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import quantiles
from typing import Any
from urllib.parse import urlsplit

import psutil
import requests

from benchmarks.installation import Installation, installation

ITEMS, ANNOTATORS, SECONDS, PAUSE_SECONDS = 300, 4, 30, 0.2
Headers = dict[str, str]


def archive_of(listing: Path, rows: list[Any]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("items.jsonl", "\n".join(map(json.dumps, rows)))
        for image in {row["image"] for row in rows}:
            archive.write(listing.parent / image, image)
    return file.getvalue()


def in_threads(actions: list[Callable[[], object]], seconds: float) -> list[threading.Thread]:
    deadline = time.monotonic() + seconds

    def repeat(action: Callable[[], object]) -> None:
        while time.monotonic() < deadline:
            action()

    threads = [threading.Thread(target=repeat, args=[action]) for action in actions]
    for thread in threads:
        thread.start()
    return threads


class Load:
    def __init__(self, site: Installation) -> None:
        self.site, self.statuses = site, Counter[str]()
        self.admin = {"Authorization": f"Bearer {site.tokens('admin', role='admin')[0]}"}
        self._tokens = site.tokens(*(f"annotator{number}" for number in range(ANNOTATORS)))

    def post(self, path: str, headers: Headers | None = None, **options: Any) -> requests.Response:
        address = f"{self.site.url}/api/v1/{path}"
        reply = requests.post(address, headers=headers or self.admin, timeout=600, **options)
        self.statuses[f"{path.rpartition('/')[2]} {reply.status_code}"] += 1
        return reply

    def annotate(self) -> dict[str, float]:
        """Returns the 95th percentile of each call, in milliseconds."""
        times = defaultdict(list)

        def answer(token: str) -> None:
            headers = {"Authorization": f"Bearer {token}"}
            claimed = self.post("campaigns/study/next", headers)
            work = claimed.json()
            tags = [{name: work["words"][0][name] for name in ("start", "end")}]
            sent = self.post(
                f"assignments/{work['assignment']}/submit", headers, json={"tags": tags}
            )
            times["next"].append(claimed.elapsed.total_seconds())
            times["submit"].append(sent.elapsed.total_seconds())
            time.sleep(PAUSE_SECONDS)

        for thread in in_threads([partial(answer, token) for token in self._tokens], SECONDS):
            thread.join()
        return {name: round(1000 * quantiles(times[name], n=20)[-1], 1) for name in times}

    def stall(self, stack: ExitStack) -> None:
        uploads = ("POST", "datasets/d/imports", self.admin | {"Content-Length": "1000000"})
        for method, path, headers in [uploads, ("GET", "datasets/d/inputs/test", self.admin)] * 20:
            connection = stack.enter_context(
                closing(HTTPConnection(urlsplit(self.site.url).netloc))
            )
            connection.request(method, f"/api/v1/{path}", headers=headers)


def peak_megabytes(site: Installation) -> dict[str, int]:
    assert site.server
    peaks: dict[str, int] = defaultdict(int)
    for process in psutil.Process(site.server.pid).children(recursive=True):
        if "gunicorn" in (command := process.cmdline()):
            status = Path(f"/proc/{process.pid}/status").read_text()
            name = command[command.index("gunicorn") + 1]
            peaks[name] = max(peaks[name], int(status.split("VmHWM:")[1].split()[0]) // 1000)
    return peaks


def main(listing: Path) -> None:
    rows = [json.loads(line) for line in listing.read_text().splitlines()]
    text = " ".join(row["text"] for row in rows)[:50_000]
    image = (listing.parent / rows[0]["image"]).read_bytes()
    guesses = [f"guess{number}" for number in range(1000)]
    answers = "\n".join(json.dumps({"id": row["id"], "tags": guesses}) for row in rows[:ITEMS])
    with installation() as site, ExitStack() as stalled:
        (site.folder / "first.zip").write_bytes(archive_of(listing, rows[:ITEMS]))
        site.run("import", "first.zip", "--dataset", "d")
        site.run("campaign", "create", "study", "--dataset", "d", "--min-tags", 1)
        load, names = Load(site), count()
        site.serve("--no-tour")
        site.run("dataset", "split", "d", "--shares", 0, 0, 100)
        quiet = load.annotate()

        def submit() -> None:
            fields, files = {"system": f"s{next(names)}"}, {"file": ("answers.jsonl", answers)}
            load.post("datasets/d/submissions", data=fields, files=files)

        load.post("datasets/more/imports", files={"file": ("a.zip", archive_of(listing, rows))})
        load.stall(stalled)
        tag = partial(load.post, "tag", data={"text": text}, files={"image": image})
        others = in_threads([submit, *[tag] * 8], SECONDS)
        busy = load.annotate()
        for thread in others:
            thread.join()
        ratios = {name: round(busy[name] / quiet[name], 2) for name in quiet}
        figures = {"quiet_ms": quiet, "busy_ms": busy, "ratios": ratios, "calls": load.statuses}
        print(json.dumps(figures | {"peak_mb": peak_megabytes(site)}, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
