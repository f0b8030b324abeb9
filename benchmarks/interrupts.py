"""Presses Ctrl-C during an import on several cores, many times, and counts the bad endings.

python -m benchmarks.interrupts LISTING [TRIES]

Each try imports the listing as a new dataset, and is interrupted as "Analysing text" starts. Every
second try waits up to 50 ms longer. The listing needs over 200 rows, so that there are two steps.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.installation import Installation, installation

PATIENCE_SECONDS = 60


def interrupt_import(site: Installation, listing: Path, dataset: str, delay: float = 0) -> str:
    """Returns how the command ended: "clean", "hang", "traceback" or its exit code."""
    command = site.start("import", listing, "--dataset", dataset, stderr=subprocess.PIPE)
    assert command.stderr is not None
    progress = b""
    while b"Analysing text" not in progress:
        if not (output := os.read(command.stderr.fileno(), 4096)):
            raise RuntimeError(progress.decode())
        progress += output
    time.sleep(delay)
    os.killpg(command.pid, signal.SIGINT)
    try:
        _, errors = command.communicate(timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(command.pid, signal.SIGKILL)
        command.wait()
        return "hang"
    if b"Traceback" in errors:
        return "traceback"
    return "clean" if command.returncode == 130 else f"exit code {command.returncode}"


def main(listing: str, tries: str = "100") -> None:
    draws, endings = random.Random(0), Counter[str]()
    with installation(environment={"PICTURABLE_PROCESSES": "2"}) as site:
        for number in range(int(tries)):
            delay = draws.uniform(0, 0.05) if number % 2 else 0
            endings[interrupt_import(site, Path(listing).resolve(), f"try-{number}", delay)] += 1
    print(dict(endings))


if __name__ == "__main__":
    main(*sys.argv[1:])
