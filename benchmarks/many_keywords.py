"""Times adding a keyword to a sidecar that has very many, against ExifTool in the same run.

python -m benchmarks.many_keywords
"""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from picturable.formats.photos.folders import photo_at
from picturable.formats.photos.marks import Mark
from picturable.formats.photos.writing import KeywordWriter
from picturable.formats.photos.xmp import SUBJECT, Packet
from picturable.text.keys import Key

COUNTS = (3_000, 30_000)


def by_picturable(picture: Path) -> None:
    writer = KeywordWriter(picture.parent)
    writer.write(photo_at(picture), [Mark(("heron",), "auto")], Key())
    assert not writer.failures, writer.failures


def by_exiftool(picture: Path) -> None:
    changes = [f"-{name}<Subject" for name in ("HierarchicalSubject", "TagsList")]
    command = ["exiftool", "-quiet", "-quiet", "-m", "-overwrite_original", *changes]
    subprocess.run([*command, "-Subject+=heron", f"{picture}.xmp"], check=True)


def seconds_for(add: Callable[[Path], None], count: int) -> float:
    with TemporaryDirectory() as folder:
        Image.new("RGB", (64, 48)).save(picture := Path(folder, "a.jpg"))
        sidecar = Packet()
        # The names differ between the counts, so that no cache of keys helps the larger one.
        sidecar.set(SUBJECT, [f"place {count}-{number}" for number in range(count)])
        Path(f"{picture}.xmp").write_bytes(bytes(sidecar).replace(b"\n", b"\r\n"))
        start = time.perf_counter()
        add(picture)
        return round(time.perf_counter() - start, 2)


def main() -> None:
    seconds_for(by_picturable, 1)  # This loads the dictionary.
    ours, peer = (
        list(map(partial(seconds_for, add), COUNTS)) for add in (by_picturable, by_exiftool)
    )
    ratios = {"growth": round(ours[1] / ours[0], 1), "speed": round(peer[1] / ours[1], 2)}
    print(json.dumps({"counts": COUNTS, "picturable": ours, "exiftool": peer} | ratios))


if __name__ == "__main__":
    main()
