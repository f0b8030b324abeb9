"""Measures what is learnt from an owner's keywords, and from a simulated corrector.

    python -m benchmarks.owners_keywords FOLDER [SET...]

FOLDER is that of `benchmarks.keyword_sets`. The tagger learns from random train pictures, and is
scored on dev. The corrector keeps a suggestion if the owner gave that keyword, and adds the others.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import picturable
from benchmarks.fit_auto import looked_at
from benchmarks.keyword_sets import WITH_PICTURES, labelled
from picturable.images import decoding
from picturable.systems.documents import document_of
from picturable.systems.ranker import owners
from picturable.systems.ranker.owners import Lesson
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.tagging import Tagger

DRAWS = 3


def lessons_of(folder: Path, name: str, split: str) -> list[Lesson]:
    lessons = []
    for item in labelled(folder, name, split):
        assert item.picture is not None
        picture = decoding.decode(item.picture.read_bytes())
        document = looked_at(document_of(picture, item.text, item.title, language="en"))
        lessons.append(Lesson(document, item.keywords, is_reviewed=False))
    return lessons


def scores_after(lessons: Sequence[Lesson], dev: Sequence[Lesson]) -> dict[str, float]:
    with TemporaryDirectory() as model:
        if lessons:
            owners.learn(RankerVision, lessons, Path(model))
        tagger = Tagger(owners.source_in(Path(model)))
        tags = [[tag.text for tag in tagger.tag(lesson.document).tags] for lesson in dev]
    gold = {str(number): [lesson.keywords] for number, lesson in enumerate(dev)}
    return picturable.evaluate(gold, dict(zip(gold, tags, strict=True)), ["p@10", "f1@10"]).scores


def main(folder: Path, names: Sequence[str]) -> None:
    for name in names:
        train, dev = lessons_of(folder, name, "train"), lessons_of(folder, name, "dev")
        for is_reviewed, counts in ((False, (0, 10, 30, len(train))), (True, (30,))):
            for count in counts:
                seeds = range(DRAWS if 0 < count < len(train) else 1)
                draws = (sorted(random.Random(n).sample(range(len(train)), count)) for n in seeds)
                scores = [
                    scores_after([train[n]._replace(is_reviewed=is_reviewed) for n in draw], dev)
                    for draw in draws
                ]
                kept, f1 = ([one[measure] for one in scores] for measure in ("p@10", "f1@10"))
                print(
                    f"{name}, {count} {'checked' if is_reviewed else 'with keywords'}: "
                    f"F1@10 {fmean(f1):.1f} (least {min(f1):.1f}), {fmean(kept):.1f}% kept",
                    flush=True,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or WITH_PICTURES)
