"""Measures the time and memory of Feng and Lapata's ten systems, on a newly imported dataset.

python -m benchmarks.feng_lapata ITEMS.jsonl
"""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.import_speed import measure
from benchmarks.installation import installation
from picturable.systems.catalogue import FENG_AND_LAPATA, ILLUSTRATORS


def main(listing: Path) -> None:
    names = [system.name for system in (*FENG_AND_LAPATA, *ILLUSTRATORS)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with installation() as site:
        importing = measure(site.start("import", listing.resolve(), "--dataset", "d", **quiet))
        running = measure(site.start("run", *names, "--dataset", "d", **quiet))
        ratio = round(running["seconds"] / importing["seconds"], 1)
        print(json.dumps({"import": importing, "ten systems": running, "times the import": ratio}))
        for split in ("test", "dev"):
            print(site.run("leaderboard", "--dataset", "d", "--split", split))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
