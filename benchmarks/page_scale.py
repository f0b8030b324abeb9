"""Times the pages and exports of a large study against those of a study a tenth its size.

python -m benchmarks.page_scale USUAL LARGE

Both studies come from `large_study`. Requests are made in this process, which also runs the jobs
that they start. A page's time is the median of five views after those jobs.
"""

import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

import benchmarks.loaded  # noqa: F401
from accounts.models import Role, User
from corpus.models import Dataset
from jobs.execution import run_next_step
from jobs.models import Job
from picturable.formats.text_tables import text_table

PAGES = """
/datasets/ /datasets/{name}/ /datasets/{name}/?page=50 /datasets/{name}/?q=energy
/datasets/{name}/statistics/ /datasets/{name}/campaigns/ /datasets/{name}/campaigns/new/
/datasets/{name}/golds/ /datasets/{name}/runs/ /datasets/{name}/runs/tuning/
/datasets/{name}/submit/ /datasets/{name}/illustrate/ /datasets/{name}/delete/
/datasets/{name}/leaderboard/ /datasets/{name}/leaderboard/?split=all
/items/{item}/ /golds/{gold}/ /runs/{run}/ /runs/{run}/?split=all /runs/{run}/answers/
/runs/{run}/answers/?tag=energy /runs/{run}/against/{other}/?split=all
/campaigns/ /campaigns/{name}/ /campaigns/{name}/review/ /campaigns/{name}/people/
/campaigns/{name}/items/ /campaigns/{name}/delete/ /campaigns/{name}/tag/ /work/ /try/ /jobs/
"""
EXPORTS = """
/campaigns/{name}/tags.jsonl /golds/{gold}/tags.csv /runs/{run}/tags.csv /runs/{run}/sidecars.zip
/datasets/{name}/export.zip /campaigns/{name}/people.csv
"""


def seconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def finish_jobs() -> None:
    for job in Job.objects.active():
        while run_next_step(job.pk):
            pass


def page(client: Client, address: str) -> list[str]:
    def view() -> None:
        assert client.get(address).status_code == 200, address

    first, jobs = seconds_of(view), seconds_of(finish_jobs)
    later = statistics.median(seconds_of(view) for _ in range(5))
    with CaptureQueriesContext(connection) as queries:
        view()
    return [f"{first:.2f}", f"{jobs:.1f}", f"{later:.2f}", str(len(queries))]


def export(client: Client, address: str) -> list[str]:
    def size() -> int:
        return sum(map(len, client.get(address)))

    first = seconds_of(lambda: next(iter(client.get(address))))
    whole = seconds_of(size)
    tracemalloc.start()
    sent = size()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [f"{first:.2f}", f"{whole:.1f}", f"{sent / 1e6:.0f}", f"{peak / 1e6:.0f}"]


def main(*names: str) -> None:
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", role=Role.ADMIN)[0])
    studies = [
        {
            "name": dataset.name,
            "item": dataset.items.all()[1000].pk,
            "gold": dataset.golds.all()[0].pk,
            "run": dataset.runs.filter(system="tf")[0].pk,
            "other": dataset.runs.filter(system="lead")[0].pk,
        }
        for dataset in map(Dataset.named, names)
    ]
    for measure, patterns, columns in [
        (page, PAGES, ["first s", "jobs s", "later s", "queries"]),
        (export, EXPORTS, ["first byte s", "all s", "sent MB", "peak MB"]),
    ]:
        rows = [
            [
                pattern,
                *(cell for study in studies for cell in measure(client, pattern.format(**study))),
            ]
            for pattern in patterns.split()
        ]
        print(text_table([[" | ".join(names), *columns * len(names)], *rows]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
