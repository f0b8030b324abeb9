"""Pictures with people's own keywords, and the scores of the untrained taggers on them.

    python -m benchmarks.keyword_sets FOLDER [SYSTEM...]

FOLDER has travel/, food/ and clipart/, each with items.jsonl and tags.jsonl, and
nasa-texts.jsonl.gz. Only public names are used, so the script also scores an earlier release.
"""

import gzip
import json
import sys
from pathlib import Path
from typing import NamedTuple

from PIL import Image

import picturable

WITH_PICTURES = ("travel", "food", "clipart")
TEXTS_ONLY = "nasa-texts"


class Labelled(NamedTuple):
    id: str
    title: str
    text: str
    picture: Path | None
    keywords: list[str]


def labelled(folder: Path, name: str, split: str) -> list[Labelled]:
    """The texts without pictures have no splits, so every second one is taken for dev."""
    if name == TEXTS_ONLY:
        rows = list(
            map(
                json.loads, gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()).splitlines()
            )
        )
        half = rows[1::2] if split == "dev" else rows[::2]
        return [
            Labelled(row["id"], row["title"], row["text"], None, row["keywords"]) for row in half
        ]
    items, answers = (
        map(json.loads, (folder / name / file).read_bytes().splitlines())
        for file in ("items.jsonl", "tags.jsonl")
    )
    tags = {answer["id"]: answer["tags"] for answer in answers}
    return [
        Labelled(
            item["id"],
            item.get("title", ""),
            item["text"],
            folder / name / item["image"],
            tags[item["id"]],
        )
        for item in items
        if item["split"] == split
    ]


def tags_for(item: Labelled, system: str) -> list[str]:
    picture = item.picture or Image.new("RGB", (8, 8))
    tagged = picturable.tag(picture, item.text, title=item.title, language="en", system=system)
    assert tagged.system == system, tagged.note
    return [tag.text for tag in tagged.tags]


def scores_on_dev(folder: Path, name: str, system: str) -> tuple[dict[str, float], float]:
    """Also returns the mean number of tags for a picture."""
    items = labelled(folder, name, "dev")
    answers = {item.id: tags_for(item, system) for item in items}
    gold = {item.id: [item.keywords] for item in items}
    scores = picturable.evaluate(gold, answers, ["p@10", "r@10", "f1@10"]).scores
    return scores, sum(map(len, answers.values())) / len(items)


def main(folder: Path, systems: list[str]) -> None:
    for system in systems:
        for name in WITH_PICTURES if system == "auto-vision" else (*WITH_PICTURES, TEXTS_ONLY):
            scores, count = scores_on_dev(folder, name, system)
            figures = ", ".join(f"{measure} {score:.1f}" for measure, score in scores.items())
            print(f"{system} on {name}: {figures}, {count:.1f} tags a picture", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["auto", "auto-vision"])
