"""Times the default tagger beside that of an earlier release, which has its vision extra.

    python -m benchmarks.siglip_speed ITEMS.jsonl EARLIER_VENV [COUNT]

It times a picture's vector on one core, and then `tag` on a folder of 300 pictures with their
stories. Both releases must have their models, and neither has a stored vector of a picture or word.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.folder_speed import fill
from benchmarks.import_speed import measure
from benchmarks.installation import EXECUTABLE, installation
from picturable.files import cache_folder

PICTURES_TIMED = 17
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


def figures_of(executable: Path, feature: str, listing: Path, count: int) -> dict[str, float]:
    with (
        TemporaryDirectory() as scratch,
        installation(executable, _without_vectors(Path(scratch, "folder"))) as site,
    ):
        site.run("knowledge", "list")  # This makes the database, which happens only once.
        folder = fill(site.folder / "photos", listing, listing.read_bytes().splitlines()[:count])
        figures = measure(site.start("tag", folder, stdout=subprocess.DEVNULL))
        pictures = [path for path in sorted(folder.iterdir()) if path.suffix != ".txt"]
        seconds = subprocess.check_output(
            [executable.with_name("python"), "-c", TIMING, feature, *pictures[:PICTURES_TIMED]],
            cwd=site.folder,
            env=site.environment | _without_vectors(Path(scratch, "vectors")),
        )
    return {**figures, "seconds a vector": round(float(seconds), 3)}


def main(listing: Path, earlier: Path, count: int) -> None:
    now = figures_of(EXECUTABLE, "siglip2-192", listing, count)
    print("Now:", json.dumps(now), flush=True)
    before = figures_of(earlier / "bin/picturable", "siglip", listing, count)
    print("Earlier:", json.dumps(before))
    for name in ("seconds a vector", "seconds"):
        print(f"In {name}: {before[name] / now[name]:.1f} times as fast")


if __name__ == "__main__":
    paths = (Path(argument).resolve() for argument in sys.argv[1:3])
    main(next(paths), next(paths), int(sys.argv[3]) if sys.argv[3:] else 300)
