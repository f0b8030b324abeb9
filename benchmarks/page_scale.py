"""Times the pages of a large study against those of a smaller one, and measures their memory.

.ci/with-servers python -m benchmarks.page_scale ITEMS.jsonl 25000 250000

Each study comes from `large_study`, and has a database and a `serve` of its own. A page is viewed
once, and again when the jobs that it started have ended. Then nine views alternate between the two
servers. The memory is the most that any web process gains during a request.
"""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median

import psutil
import requests

from benchmarks.installation import Installation, installation, peak_megabytes

VIEWS = 9
PAGES = """
/datasets/ {dataset}/ {dataset}/?page=50 {dataset}/?split=dev {dataset}/?q=energy
{dataset}/statistics/ {dataset}/?tag=energy {dataset}/campaigns/
{dataset}/campaigns/new/ {dataset}/golds/ {dataset}/runs/ {dataset}/runs/tuning/ {dataset}/submit/
{dataset}/illustrate/ {dataset}/delete/ {dataset}/leaderboard/ /items/1000/ /items/1000/tags/
{gold}/ {run}/ {run}/answers/ {run}/answers/?tag=energy {run}/against/{other}/
/campaigns/ {campaign}/ {campaign}/review/ {campaign}/review/?state=any {campaign}/people/
{campaign}/payment/ {campaign}/items/ {campaign}/settings/ {campaign}/preview/ {campaign}/delete/
{campaign}/tag/ /work/ /try/ /jobs/ /people/ /knowledge/
"""
FILES = """
/api/v1{dataset}/leaderboard {run}/scores.csv?split=all {campaign}/people.csv {campaign}/tags.jsonl
{gold}/tags.csv {run}/tags.csv {dataset}/tags.jsonl {dataset}/release.zip?addresses
{dataset}/inputs/dev.zip
"""


class Study:
    """An admin's browser, at a server that holds the study."""

    def __init__(self, site: Installation) -> None:
        self.site, self._browser = site, requests.Session()
        site.serve("--no-tour")
        self._browser.get(re.findall(r"http\S+/sign-in/\S+", site.log)[0]).raise_for_status()
        runs = {run["name"]: run["run"] for run in self.get("/api/v1/runs").json()}
        self.places = {
            "dataset": "/datasets/study",
            "campaign": "/campaigns/study",
            "run": f"/runs/{runs['tf']}",
            "other": runs["lead"],
        }

    def get(self, address: str, *, stream: bool = False) -> requests.Response:
        reply = self._browser.get(self.site.url + address, stream=stream)
        reply.raise_for_status()
        return reply

    def read(self, pattern: str) -> None:
        for _ in self.get(pattern.format_map(self.places), stream=True).iter_content(2**16):
            pass

    def post(self, pattern: str, **fields: object) -> None:
        self.get("/account/")
        headers = {"X-CSRFToken": str(self._browser.cookies["picturable_csrf"])}
        address = self.site.url + pattern.format_map(self.places)
        self._browser.post(address, fields, headers=headers).raise_for_status()

    def freeze(self) -> None:
        self.post("/api/v1{campaign}/freeze")
        golds = self.get("/datasets/study/golds/").text
        self.places["gold"] = re.findall(r'href="(/golds/\d+)/"', golds)[0]

    def delete(self, kind: str) -> None:
        self.post(f"{self.places[kind]}/delete/", name="study")

    def finish_jobs(self) -> None:
        while "hx-trigger" in self.get("/jobs/").text:
            time.sleep(1)

    def measured(self, action: Callable[[], object]) -> list[str]:
        """Returns the action's seconds, those of the jobs that it started, and its megabytes."""
        with _growth_of(self.site.children("front", "server")) as growth:
            seconds = seconds_of(action)
        return [f"{seconds:.2f}", f"{seconds_of(self.finish_jobs):.0f}", f"{max(growth) / 1e6:.0f}"]


@contextmanager
def _growth_of(processes: list[psutil.Process]) -> Iterator[list[int]]:
    before = {process: process.memory_info().rss for process in processes}
    growth, stop = [0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.02):
            growth.append(max(one.memory_info().rss - size for one, size in before.items()))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield growth
    finally:
        stop.set()
        watcher.join()


def seconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def page_row(studies: list[Study], pattern: str) -> list[str]:
    firsts = [cell for one in studies for cell in one.measured(partial(one.read, pattern))]
    rounds = [[seconds_of(partial(one.read, pattern)) for one in studies] for _ in range(VIEWS)]
    small, large = map(median, zip(*rounds, strict=True))
    return [pattern, *firsts, f"{1000 * small:.0f}", f"{1000 * large:.0f}", f"{large / small:.1f}"]


def compare(studies: list[Study]) -> None:
    def report(name: str, action: Callable[[Study], object]) -> None:
        show([name, *(cell for one in studies for cell in one.measured(partial(action, one)))])

    show(["", *["first s", "jobs s", "MB"] * 2, "small ms", "large ms", "ratio"])
    report("freeze", Study.freeze)
    report("count", lambda study: study.post("{dataset}/statistics/count/"))
    for pattern in PAGES.split():
        show(page_row(studies, pattern))
    for pattern in FILES.split():
        report(pattern, partial(Study.read, pattern=pattern))
    report("illustrate", lambda study: study.post("{dataset}/illustrate/", text="Energy of cells."))
    approval = {"action": "approve:all", "shown_at": time.time()}
    report("approve all", lambda study: study.post("{campaign}/review/", **approval))
    shares = {"train": 80, "dev": 10, "test": 10, "seed": 0}
    report("split", lambda study: study.post("{dataset}/statistics/", **shares))
    for kind in ("campaign", "dataset"):
        report(f"delete {kind}", partial(Study.delete, kind=kind))
    peaks = [peak_megabytes(one.site) for one in studies]
    for name in peaks[0]:
        show([f"peak MB of a {name}", *(str(of_study[name]) for of_study in peaks)])


def show(cells: list[str]) -> None:
    print(cells[0].ljust(36), *(cell.rjust(8) for cell in cells[1:]), flush=True)


def main(listing: str, *sizes: str) -> None:
    with ExitStack() as stack:
        # Each needs a broker of its own, and so takes the embedded one.
        own_broker = {"CELERY_BROKER_URL": ""}
        sites = [stack.enter_context(installation(environment=own_broker)) for _ in sizes]
        for site, size in zip(sites, sizes, strict=True):
            command = [sys.executable, "-m", "benchmarks.large_study", listing, size]
            subprocess.run(command, env=site.environment, check=True)
        compare(list(map(Study, sites)))


if __name__ == "__main__":
    main(*sys.argv[1:])
