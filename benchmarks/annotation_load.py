"""Load-tests Picturable and Label Studio in one run, on loopback, with annotators who never pause.

    python -m benchmarks.annotation_load PEERS LABEL_STUDIO_VENV
    python -m benchmarks.annotation_load PEERS --scale
    python -m benchmarks.annotation_load PEERS --against OTHER_VENV/bin/picturable

PEERS is a folder that holds the load generator `load.py` and `start-label-studio`. The generator
makes the items and does the counting; this file only gives it a driver for Picturable.
"""

import argparse
import io
import json
import os
import random
import runpy
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import requests
from PIL import Image

from benchmarks.installation import EXECUTABLE, Installation, free_port, installation, wait_for

CAMPAIGN_NAME = "load"
CROWD_SIZE = 20


class Driver:
    """Picturable's driver for the load generator, which takes 404 to mean that no work is left."""

    def __init__(self, site: Installation) -> None:
        self.site = site
        self.overlap = 5

    def login(self, name: str) -> requests.Session:
        session = requests.Session()
        session.trust_env = False
        [token] = self.site.tokens(f"{CAMPAIGN_NAME}-{name}")
        session.headers["Authorization"] = f"Bearer {token}"
        return session

    def create(self, session: requests.Session, overlap: int) -> str:
        self.overlap = overlap
        return CAMPAIGN_NAME

    def import_items(self, session: requests.Session, name: str, items: list[Any]) -> None:
        Image.linear_gradient("L").save(self.site.folder / "picture.png")
        rows = (item | {"id": n, "image": "picture.png"} for n, item in enumerate(items))
        (self.site.folder / "items.jsonl").write_text("\n".join(map(json.dumps, rows)))
        self.site.run("import", "items.jsonl", "--dataset", name)
        options = ["--dataset", name, "--annotators-per-item", self.overlap]
        self.site.run("campaign", "create", name, *options)

    def next(self, session: requests.Session, name: str) -> tuple[int, tuple[Any, ...] | None]:
        response = session.post(f"{self.site.url}/api/v1/campaigns/{name}/next", timeout=60)
        if response.status_code != 200:
            return 404 if response.status_code == 204 else response.status_code, None
        work = response.json()
        # Annotators never see an item's id, but a made-up title ends in it.
        return 200, (work["title"].split()[-1], work["text"], work["assignment"])

    def submit(self, session: requests.Session, name: str, item: Any, spans: list[Any]) -> int:
        address = f"{self.site.url}/api/v1/assignments/{item[2]}/submit"
        tags = [{"start": start, "end": end} for start, end in spans]
        return session.post(address, json={"tags": tags}, timeout=60).status_code

    def export(self, session: requests.Session, name: str) -> dict[str, list[str]]:
        annotators = defaultdict(list)
        for answer in self.site.export("annotations", "--dataset", name):
            annotators[answer["id"]].append(answer["annotator"])
        return annotators


def generate(peers: Path, url: str, driver: Driver | None = None) -> Any:
    generator = runpy.run_path(str(peers / "load.py"))
    sys.argv = ["load.py", "--url", url, "--annotators", str(CROWD_SIZE)]
    if driver:
        generator["DRIVERS"]["picturable"] = lambda url, queue: driver
        sys.argv += ["--driver", "picturable"]
    with redirect_stdout(io.StringIO()) as output:
        generator["main"]()
    print(output.getvalue(), end="", file=sys.stderr)
    return json.loads(output.getvalue())


def on_picturable(peers: Path, executable: Path = EXECUTABLE) -> Any:
    with installation(executable) as site:
        site.serve("--no-tour")
        return generate(peers, site.url, Driver(site))


@contextmanager
def label_studio(peers: Path, venv: Path) -> Iterator[str]:
    port = free_port()
    command = ["bash", str(peers / "start-label-studio"), str(venv), str(port)]
    quiet = subprocess.DEVNULL
    server = subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True)

    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(is_listening, seconds=400)
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def compare(peers: Path, run_the_other: Callable[[], Any], turns: int = 3) -> dict[str, Any]:
    """Compares the medians of alternating runs, so that both sides meet the same noise."""
    runs = [(on_picturable(peers), run_the_other()) for _ in range(turns)]
    own, others = (median(turn[side]["annotations_per_s"] for turn in runs) for side in (0, 1))
    faults = sum(_faults(turn[0]) for turn in runs)
    return {"answers_per_s": [own, others], "ratio": round(own / others, 2), "faults": faults}


def on_label_studio(peers: Path, venv: Path) -> Any:
    with label_studio(peers, venv) as url:
        return generate(peers, url)


def _faults(result: Any) -> int:
    expected = ("next 200", "next 404", "submit 200")
    failed = sum(count for code, count in result["codes"].items() if code not in expected)
    counts = ("items_over_overlap", "same_annotator_twice", "acked_but_missing")
    return int(failed + sum(result[name] for name in counts))


def scale(peers: Path, sizes: tuple[int, int] = (300, 30_000)) -> dict[str, Any]:
    """Measures the median time of `next` at two dataset sizes.

    Requests alternate between the sizes, so that both meet the same noise.
    """
    generator = runpy.run_path(str(peers / "load.py"))
    seconds: defaultdict[int, list[float]] = defaultdict(list)
    with installation() as small, installation() as large:
        drivers = dict(zip(sizes, map(Driver, (small, large)), strict=True))
        sessions = {size: driver.login("annotator") for size, driver in drivers.items()}
        for size, driver in drivers.items():
            # Short texts are quicker to analyse, and do not mask the cost of claiming an item.
            items = generator["make_items"](size)
            items = [item | {"text": ".".join(item["text"].split(".")[:3])} for item in items]
            driver.import_items(sessions[size], CAMPAIGN_NAME, items)
            driver.site.serve("--no-tour")
        for turn in range(250):
            for size, driver in drivers.items():
                started = perf_counter()
                _, item = driver.next(sessions[size], CAMPAIGN_NAME)
                seconds[size].append(perf_counter() - started)
                assert item is not None
                spans = generator["pick"](item[1], random.Random(turn))
                driver.submit(sessions[size], CAMPAIGN_NAME, item, spans)
    medians = {size: round(1000 * median(times), 1) for size, times in seconds.items()}
    return {"next_ms": medians, "ratio": round(medians[sizes[1]] / medians[sizes[0]], 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("venv", type=Path, nargs="?", help="where Label Studio is installed")
    mode.add_argument("--scale", action="store_true", help="300 items against 30,000")
    mode.add_argument("--against", type=Path, help="the command of another version")
    args = parser.parse_args()
    if args.scale:
        print(json.dumps(scale(args.peers)))
    elif args.against:
        print(json.dumps(compare(args.peers, lambda: on_picturable(args.peers, args.against))))
    else:
        print(json.dumps(compare(args.peers, lambda: on_label_studio(args.peers, args.venv))))
