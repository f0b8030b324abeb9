"""Times the default tagger beside that of an earlier release, which has its vision extra.

    python -m benchmarks.siglip_speed ITEMS.jsonl EARLIER_VENV [COUNT]

It times a picture's vector on one core, and then `tag` on a folder of 300 pictures with their
stories. Both releases must have their models, and neither has a stored vector of a picture or word.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.folder_speed import fill
from benchmarks.import_speed import measure
from benchmarks.installation import EXECUTABLE, installation
from picturable.files import cache_folder

PICTURES_TIMED, ROUNDS = 17, 7
TIMING = """
import sys, time
from PIL import Image
from picturable.images.features import Feature
feature = Feature(sys.argv[1])
first, *pictures = (Image.open(path).convert("RGB") for path in sys.argv[2:])
if hasattr(Feature, "SIGLIP_2_SMALL"):
    encode = lambda pictures: [feature.extract(picture) for picture in pictures]
else:
    from picturable.images.siglip import picture_vectors as encode
encode([first])
started = time.process_time()
encode(pictures)
print((time.process_time() - started) / len(pictures))
"""


def _without_vectors(scratch: Path) -> dict[str, str]:
    """Returns the environment of a cache that has the models, but none of the stored vectors."""
    (scratch / "picturable").mkdir(parents=True)
    for path in cache_folder().iterdir():
        if path.name != "vectors" and path.suffix != ".lock":
            (scratch / "picturable" / path.name).symlink_to(path)
    (scratch / "huggingface").symlink_to(cache_folder().with_name("huggingface"))
    return {"XDG_CACHE_HOME": str(scratch)}


def vector_seconds(executable: Path, feature: str, pictures: list[Path]) -> float:
    with TemporaryDirectory() as scratch:
        command = [str(executable.with_name("python")), "-c", TIMING, feature, *map(str, pictures)]
        environment = os.environ | _without_vectors(Path(scratch)) | {"OMP_NUM_THREADS": "1"}
        return float(subprocess.check_output(command, cwd=scratch, env=environment))


def folder_figures(executable: Path, listing: Path, lines: list[bytes]) -> dict[str, float]:
    with (
        TemporaryDirectory() as scratch,
        installation(executable, _without_vectors(Path(scratch))) as site,
    ):
        site.run("knowledge", "list")  # This makes the database, which happens only once.
        folder = fill(site.folder / "photos", listing, lines)
        return dict(measure(site.start("tag", folder, stdout=subprocess.DEVNULL)))


def main(listing: Path, earlier: Path, count: int) -> None:
    lines, executable = listing.read_bytes().splitlines(), earlier / "bin/picturable"
    pictures = [listing.parent / json.loads(line)["image"] for line in lines[:PICTURES_TIMED]]
    # The machine's speed drifts, so the two take turns.
    rounds = [
        (
            vector_seconds(EXECUTABLE, "siglip2-192", pictures),
            vector_seconds(executable, "siglip", pictures),
        )
        for _ in range(ROUNDS)
    ]
    ratios = sorted(round(before / now, 2) for now, before in rounds)
    seconds = [f"{median(column):.3f} s" for column in zip(*rounds, strict=True)]
    print(f"A vector: {' against '.join(seconds)}, {median(ratios)} times as fast, of {ratios}")
    if count:
        now, before = (
            folder_figures(one, listing, lines[:count]) for one in (EXECUTABLE, executable)
        )
        print(f"A folder: {now} against {before}, {before['seconds'] / now['seconds']:.1f} times")


if __name__ == "__main__":
    paths = (Path(argument).resolve() for argument in sys.argv[1:3])
    main(next(paths), next(paths), int(sys.argv[3]) if sys.argv[3:] else 300)
