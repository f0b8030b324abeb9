"""Times import plus analysis against bare `nlp.pipe` on the same texts, components and cores.

python -m benchmarks.import_speed ITEMS.jsonl
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.installation import installation
from picturable.text.languages import ENGLISH
from picturable.text.pipelines import plain_pipeline

BATCH_SIZES = (16, 64)


def bare_spacy(listing: Path, batch_size: int) -> None:
    """Runs spaCy on the texts alone.

    An import also analyses titles and captions, and stores pictures.
    """
    texts = [json.loads(line)["text"] for line in listing.read_bytes().splitlines()]
    cores = len(os.sched_getaffinity(0))
    for _ in plain_pipeline(ENGLISH).pipe(texts, batch_size=batch_size, n_process=cores):
        pass


def measure(process: "subprocess.Popen[bytes]") -> dict[str, float]:
    """Returns the seconds until a process ends, and the peak resident memory of its tree."""
    started, peak = time.perf_counter(), 0
    root = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [root, *root.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.25)
    if process.returncode:
        sys.exit(f"{process.args!r} failed.")
    return {"seconds": round(time.perf_counter() - started, 1), "megabytes": peak // 10**6}


def main(listing: Path) -> None:
    this_script = [sys.executable, "-m", "benchmarks.import_speed", str(listing)]
    bare = {size: measure(subprocess.Popen([*this_script, str(size)])) for size in BATCH_SIZES}
    with installation() as site:
        ours = measure(site.start("import", listing, "--dataset", "d", stdout=sys.stderr))
    ratio = ours["seconds"] / min(figures["seconds"] for figures in bare.values())
    print(json.dumps({"spacy_by_batch_size": bare, "import": ours, "ratio": round(ratio, 2)}))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        bare_spacy(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        main(Path(sys.argv[1]).resolve())
