"""Times `picturable tag FOLDER --write` against spaCy alone on the same texts and cores.

python -m benchmarks.folder_speed ITEMS.jsonl VOCABULARY [COUNT]

The folder has the listing's first 2,000 pictures, each with its text in a .txt.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.import_speed import measure
from benchmarks.installation import installation

SPACY_BATCH_SIZE = 16


def fill(folder: Path, listing: Path, lines: list[bytes]) -> Path:
    folder.mkdir()
    for number, row in enumerate(map(json.loads, lines)):
        picture = listing.parent / row["image"]
        shutil.copyfile(picture, folder / f"photo{number}{picture.suffix}")
        (folder / f"photo{number}.txt").write_text(row["text"], "utf-8")
    return folder


def main(listing: Path, vocabulary: Path, count: int) -> None:
    lines = listing.read_bytes().splitlines()[:count]
    with installation() as site:
        site.run("knowledge", "list")  # This makes the database, which happens only once.
        (texts := site.folder / "texts.jsonl").write_bytes(b"\n".join(lines))
        spacy = [sys.executable, "-m", "benchmarks.import_speed", str(texts), str(SPACY_BATCH_SIZE)]
        figures = {"spacy": measure(subprocess.Popen(spacy))}
        for name, options in {"tag": [], "vocabulary": ["--vocabulary", str(vocabulary)]}.items():
            folder = fill(site.folder / name, listing, lines)
            command = ["tag", str(folder), "--write", "--system", "auto", *options]
            figures[name] = measure(site.start(*command, stdout=subprocess.DEVNULL))
    spacy_time, tag_time, vocabulary_time = (one["seconds"] for one in figures.values())
    ratios = {"speed": spacy_time / tag_time, "vocabulary_cost": vocabulary_time / tag_time - 1}
    print(json.dumps(figures | {name: round(ratio, 2) for name, ratio in ratios.items()}))


if __name__ == "__main__":
    paths = (Path(argument).resolve() for argument in sys.argv[1:3])
    main(next(paths), next(paths), int(sys.argv[3]) if sys.argv[3:] else 2000)
