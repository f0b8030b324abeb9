"""Times two workers against one. Each has its own home; they share PostgreSQL, Redis and MinIO.

python -m benchmarks.worker_scale LISTING SYSTEM...

A run is timed from its request to its end, once each worker has loaded the trained system.
"""

import secrets
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import requests

from benchmarks import services
from benchmarks.installation import Installation, installation
from picturable.formats.text_tables import text_table

ROUNDS = 9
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
        web, first, second = (
            stack.enter_context(installation(environment=shared)) for _ in range(3)
        )
        web.serve("--no-worker", "--no-tour")
        api = requests.Session()
        api.headers["Authorization"] = f"Bearer {web.tokens('someone', role='researcher')[0]}"

        def run_all() -> list[float]:
            return [seconds_of_a_run(web, api, system) for system in systems]

        first.server = first.start("worker")
        run_all()
        alone, together = [], []
        # The two set-ups alternate, because a shared machine's speed drifts.
        for _ in range(ROUNDS):
            alone.append(run_all())
            second.server = second.start("worker")
            run_all()
            together.append(run_all())
            second.stop()

    rows = [["system", "of the rounds", "one worker s", "two workers s", "times"]]
    for name, quantile in [("median", 0.5), ("fastest", 0)]:
        ones, twos = (np.quantile(seconds, quantile, axis=0) for seconds in (alone, together))
        for system, one, two in zip(systems, ones, twos, strict=True):
            rows.append([system, name, *(f"{figure:.2f}" for figure in (one, two, one / two))])
    print(text_table(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
