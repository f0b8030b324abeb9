"""Times an import at two sizes, on SQLite, while an annotator keeps working.

python -m benchmarks.import_scale ITEMS.jsonl [WORDS]

Each source is a zip with a CSV. Its rows repeat those of the listing, cut to WORDS words, and
each has a small picture of its own.
"""

import csv
import io
import json
import statistics
import subprocess
import sys
import threading
import time
import zipfile
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import requests
from PIL import Image

from benchmarks.import_speed import measure
from benchmarks.installation import Installation, installation

SIZES = (2431, 25_000)
PAUSE_SECONDS = 0.5


def write_source(path: Path, rows: list[dict[str, Any]], size: int, words: int) -> None:
    random, listing = np.random.default_rng(size), io.StringIO()
    table = csv.writer(listing)
    table.writerow(["id", "image", "text"])
    with zipfile.ZipFile(path, "w") as archive:
        for number, row in enumerate(islice(cycle(rows), size)):
            table.writerow([number, f"{number}.jpg", " ".join(row["text"].split()[:words])])
            noise = Image.fromarray(random.integers(256, size=(24, 32, 3), dtype=np.uint8))
            with archive.open(f"{number}.jpg", "w") as file:
                noise.resize((128, 96)).save(file, "JPEG")
        archive.writestr("items.csv", listing.getvalue())


def annotate(site: Installation, token: str, stop: threading.Event, seconds: list[float]) -> None:
    """Tags items until `stop` is set. A failure sets `stop` early, which is how it is detected."""
    api, headers = f"{site.url}/api/v1", {"Authorization": f"Bearer {token}"}
    try:
        while not stop.wait(PAUSE_SECONDS):
            started = time.perf_counter()
            work = requests.post(f"{api}/campaigns/c/next", headers=headers).json()
            answer = {"tags": work["words"][:1]}
            address = f"{api}/assignments/{work['assignment']}/submit"
            requests.post(address, json=answer, headers=headers).raise_for_status()
            seconds.append(time.perf_counter() - started)
    finally:
        stop.set()


def main(listing: Path, words: int) -> None:
    rows = [json.loads(line) for line in listing.read_bytes().splitlines()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    measurements: dict[int, dict[str, Any]] = {}
    with installation() as site:
        for size in SIZES:
            write_source(site.folder / f"{size}.zip", rows, size, words)
        measurements[SIZES[0]] = measure(
            site.start("import", f"{SIZES[0]}.zip", "--dataset", "a", **quiet)
        )
        site.run("campaign", "create", "c", "--dataset", "a", "--min-tags", 1)
        site.serve("--no-tour", "--no-worker")
        stop, seconds = threading.Event(), list[float]()
        annotator = threading.Thread(target=annotate, args=[site, *site.tokens("a"), stop, seconds])
        annotator.start()
        try:
            measurements[SIZES[1]] = measure(
                site.start("import", f"{SIZES[1]}.zip", "--dataset", "b", **quiet)
            )
            measurements[SIZES[1]]["the annotator met a failure"] = stop.is_set()
        finally:
            stop.set()
            annotator.join()
    small, large = (measurements[size]["seconds"] / size for size in SIZES)
    answers = {"count": len(seconds), "median": statistics.median(seconds), "longest": max(seconds)}
    print(
        json.dumps(
            {"sizes": measurements, "ratio of seconds an item": large / small, "answers": answers}
        )
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 40)
