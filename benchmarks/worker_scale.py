"""Two workers against one. Each has a home of its own, and they share PostgreSQL, Redis and MinIO.

python -m benchmarks.worker_scale LISTING SYSTEM...

A run is timed from its request to its end, after a first one that trains and loads the system.
"""

import secrets
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import requests

from benchmarks import services
from benchmarks.installation import Installation, installation
from common.tables import aligned

ROUNDS = 3
POLL_SECONDS = 0.25


def seconds_of_a_run(web: Installation, api: requests.Session, system: str) -> float:
    started = time.perf_counter()
    job = api.post(f"{web.url}/api/v1/datasets/d/runs", json={"system": system}).json()["job"]
    while (status := api.get(f"{web.url}/api/v1/jobs/{job}").json())["state"] != "done":
        assert status["state"] != "failed", status
        time.sleep(POLL_SECONDS)
    return time.perf_counter() - started


def main(listing: str, *systems: str) -> None:
    with ExitStack() as stack:
        shared = {"PICTURABLE_SECRET_KEY": secrets.token_hex()}
        for kind in (services.Postgres, services.Redis, services.Minio):
            shared |= stack.enter_context(services.running(kind)).environment
        importer = stack.enter_context(installation(environment=shared))
        importer.run("import", Path(listing).resolve(), "--dataset=d")
        # A system that learns tags only the items that it has not learnt from.
        importer.run("dataset", "split", "d", "--shares", 20, 0, 80)

        shared["PICTURABLE_PROCESSES"] = "1"
        web, *hosts = (stack.enter_context(installation(environment=shared)) for _ in range(3))
        web.serve("--no-worker", "--no-tour")
        api = requests.Session()
        api.headers["Authorization"] = f"Bearer {web.tokens('someone', role='researcher')[0]}"
        medians: dict[str, list[float]] = {system: [] for system in systems}
        for host in hosts:
            host.server = host.start("worker")
            for system in systems:
                _, *timed = (seconds_of_a_run(web, api, system) for _ in range(1 + ROUNDS))
                medians[system].append(statistics.median(timed))
        rows = [
            [system, str(len(web.export("run", system, "--dataset=d")))]
            + [f"{figure:.2f}" for figure in (one, two, one / two)]
            for system, (one, two) in medians.items()
        ]
    print(aligned([["system", "items", "one worker s", "two workers s", "times"], *rows]))


if __name__ == "__main__":
    main(*sys.argv[1:])
