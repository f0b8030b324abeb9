"""A ranker that has learnt one owner's keywords, joined with the tagger that needs no training.

`tag --learn` and the gallery both use this.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from picturable.errors import Refusal
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import Document, Example, Setup, System, Tag, Training
from picturable.systems.illustrators.base import NO_CAPTION
from picturable.systems.ranker.exported import RANKERS
from picturable.systems.ranker.manifest import FILE_NAME, Manifest
from picturable.systems.ranker.tagger import Ranker, RankerParameters
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.tagging import DEFAULT_TAG_COUNT, Settings, Source, worth_giving
from picturable.text.profiles import Profile

MIN_LESSONS, MAX_LESSONS = 10, 2000
FOLDS, ENOUGH_HELD_OUT = 5, 40
MIN_LEAD = 0.15
# This is for a tag that only the ranker gives.
MIN_CONFIDENCE_ALONE = 0.25
# A word is unwanted if this many pictures would get it, and at most this share of them have it.
MIN_OFFERS, MAX_SHARE_OF_AN_UNWANTED_WORD = 2, 0.2
# An owner who uses fewer of the untrained tagger's words may keyword only people or occasions.
MIN_AGREEMENT = 0.25
PROFILE = Profile.NOUNS_AND_PHRASES
TRIAL_FILE, HABITS_FILE = "trial.json", "habits.json"

T = TypeVar("T")


class Lesson(NamedTuple):
    document: Document
    keywords: list[str]
    is_reviewed: bool
    """Whether the owner has judged the picture's suggestions.

    Otherwise a word that is not among the keywords may still be welcome.
    """


class Trial(NamedTuple):
    """What the two taggers gave to pictures that the ranker did not learn from."""

    pictures: int
    keywords: int
    given: int
    found: int
    given_untrained: int
    found_untrained: int

    @property
    def helps(self) -> bool:
        """Whether the ranker leads in F1 by more than so few pictures might give it by chance."""
        learnt = 2 * self.found / max(self.given + self.keywords, 1)
        untrained = 2 * self.found_untrained / max(self.given_untrained + self.keywords, 1)
        return (learnt - untrained) * math.sqrt(self.pictures) > MIN_LEAD

    def __str__(self) -> str:
        if not self.pictures:
            return "It found nothing to learn from your keywords."
        figures = (
            f"On {self.pictures:,} pictures that it did not learn from, it found {self.found:,} "
            f"of your {self.keywords:,} keywords, among {self.given:,} tags. Without learning, it "
            f"found {self.found_untrained:,} among {self.given_untrained:,}."
        )
        return figures if self.helps else f"{figures} That is no clear gain, so it goes without."


class Habits(NamedTuple):
    """What the owner does with the untrained tagger's words."""

    reviews: bool
    """Whether most lessons are reviews, which teach the ranker what to leave out."""
    unwanted: list[str]


class Joined(System[RankerParameters]):
    name = "ranker"
    parameters_type = RankerParameters

    def __init__(self, folder: Path, settings: Settings) -> None:
        super().__init__(Setup(PROFILE), settings)
        self._ranker = RANKERS[Manifest.load(folder).system](self.setup, settings)
        self._ranker.load(folder)
        self._untrained = _untrained(type(self._ranker), settings)
        self._habits = Habits(*json.loads((folder / HABITS_FILE).read_bytes()))

    def rank(self, document: Document) -> list[str]:
        return [tag.text for tag in self.explain(document)]

    def explain(self, document: Document) -> list[Tag]:
        untrained, (reviews, unwanted) = self._untrained.explain(document), self._habits
        is_at_home = self._ranker.reads(document.language) and self._ranker.is_at_home(document)
        if not (is_at_home or reviews):
            return untrained
        known = {document.key(tag.text): tag for tag in untrained}
        tags = {
            document.key(tag.text): tag
            for tag in (self._ranker.explain(document) if is_at_home else ())
            if document.key(tag.text) in known or (tag.confidence or 0) >= MIN_CONFIDENCE_ALONE
        }
        # Few people keyword all that a picture shows, so a missing keyword is no rejection.
        if not (is_at_home and reviews):
            tags = {tag_key: known[tag_key] for tag_key in known if tag_key not in unwanted} | tags
        return sorted(tags.values(), key=lambda tag: -(tag.confidence or 0))[: self.parameters.k]


def ranker_class() -> type[Ranker]:
    return Ranker if RankerVision.missing_extra() else RankerVision


def sample_of(pictures: Sequence[T]) -> list[T]:
    """Thins out the pictures to learn from, evenly."""
    return list(pictures[:: math.ceil(len(pictures) / MAX_LESSONS) or 1])


def learn(
    ranker: type[Ranker],
    lessons: Sequence[Lesson],
    folder: Path,
    hints: Sequence[Lesson] = (),
    checkpoint: Callable[[], None] = lambda: None,
) -> None:
    """Fills the folder with a trial, and with a model if that does clearly better than none.

    `hints` are pictures whose keywords are mostly suggestions, so they are never tried on.
    """
    setup, counts = Setup(PROFILE, checkpoint=checkpoint), [0] * len(Trial._fields)
    untrained = _untrained(ranker, {"k": DEFAULT_TAG_COUNT})
    lessons = [lesson for lesson in lessons if untrained.answers_for(lesson.document)]
    hints = [hint for hint in hints if untrained.answers_for(hint.document)][: len(lessons)]
    # A ranker refuses lessons in which it finds nothing to learn.
    for fold in range(FOLDS):
        rest = [lesson for number, lesson in enumerate(lessons) if number % FOLDS != fold]
        if rest and Trial(*counts).pictures < ENOUGH_HELD_OUT:
            with TemporaryDirectory() as draft, suppress(Refusal):
                _train(ranker, setup, rest, hints, Path(draft))
                learnt = Joined(Path(draft), {"k": DEFAULT_TAG_COUNT})
                rows = [_tried(lesson, learnt, untrained) for lesson in lessons[fold::FOLDS]]
                counts = list(map(sum, zip(counts, *rows, strict=True)))
    trial = Trial(*counts)
    if trial.helps:
        _train(ranker, setup, lessons, hints, folder)
    (folder / TRIAL_FILE).write_text(json.dumps(trial))


def trial_in(folder: Path) -> Trial:
    return Trial(*json.loads((folder / TRIAL_FILE).read_bytes()))


def source_in(folder: Path) -> Source | None:
    if not (folder / FILE_NAME).exists():
        return None
    return Source(
        RANKERS[Manifest.load(folder).system], lambda settings, _: Joined(folder, settings)
    )


def _untrained(ranker: type[Ranker], settings: Settings) -> System[Any]:
    system_class = AutoVision if ranker.looks_at else Auto
    known = system_class.parameters_type.model_fields
    return system_class(
        Setup(PROFILE), {name: settings[name] for name in settings if name in known}
    )


def _train(
    ranker: type[Ranker],
    setup: Setup,
    lessons: Sequence[Lesson],
    hints: Sequence[Lesson],
    folder: Path,
) -> None:
    examples = [Example(one.document, NO_CAPTION, [one.keywords]) for one in (*lessons, *hints)]
    # The encoder is one more download, and learns nothing from so few pictures.
    system = ranker(setup, {"encoder": "none"})
    system.build(Training(lambda: examples, "", "", gold_is_captions=False), folder)
    habits = _habits(lessons, hints, _untrained(ranker, {"k": DEFAULT_TAG_COUNT}))
    (folder / HABITS_FILE).write_text(json.dumps(habits))


def _habits(lessons: Sequence[Lesson], hints: Sequence[Lesson], untrained: System[Any]) -> Habits:
    offers = [
        (tag_key, tag_key in document.key.distinct(keywords), is_reviewed)
        for document, keywords, is_reviewed in (*lessons, *hints)
        for tag_key in document.key.distinct(untrained.rank(document))
    ]
    unreviewed = [is_kept for _, is_kept, is_reviewed in offers if not is_reviewed]
    if sum(unreviewed) < MIN_AGREEMENT * len(unreviewed):
        offers = [offer for offer in offers if offer[2]]
    offered = Counter(tag_key for tag_key, _, _ in offers)
    kept = Counter(tag_key for tag_key, is_kept, _ in offers if is_kept)
    return Habits(
        reviews=2 * sum(lesson.is_reviewed for lesson in lessons) > len(lessons),
        unwanted=[
            tag_key
            for tag_key, count in offered.items()
            if count >= MIN_OFFERS and kept[tag_key] <= MAX_SHARE_OF_AN_UNWANTED_WORD * count
        ],
    )


def _tried(lesson: Lesson, *systems: System[Any]) -> list[int]:
    """Returns one picture's part of each field of a `Trial`."""
    document, wanted = lesson.document, lesson.document.key.distinct(lesson.keywords)
    counts = [1, len(wanted)]
    for system in systems:
        given = {document.key(tag.text) for tag in worth_giving(system.explain(document))}
        counts += [len(given), len(given & wanted.keys())]
    return counts
