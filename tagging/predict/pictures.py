"""A dataset's best pictures for any text, on request."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from corpus.models import Dataset, Item
from picturable import names
from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.systems.base import Setup
from picturable.systems.illustrators.base import Illustrator, Query, keys_of
from picturable.systems.illustrators.vectorspace import VectorSpace
from picturable.text import keys
from picturable.text.analyser import analyse, analyse_for_key_1
from picturable.text.detection import detect_language
from picturable.text.profiles import Profile
from tagging.models import Illustration, Run
from tagging.runs.tasks import ILLUSTRATION
from tagging.runs.training import Trainer

DEFAULT_PICTURE_COUNT = 12
MAX_CHOICES_SHOWN = 5


class Match(NamedTuple):
    item: Item
    score: float


def ready(dataset: Dataset) -> dict[str, Run | None]:
    """Returns the illustrators that can answer now, the default first, each with its run if any."""
    runs = dataset.runs.finished().order_by("-name", "pk")
    runs = runs.filter(revision__gte=dataset.split_revision)
    # A run without a name comes after the named ones, and so is preferred.
    newest = {run.system: run for run in runs}
    available: dict[str, Run | None] = {VectorSpace.name: None}
    for name, system_class in ILLUSTRATION.systems().items():
        if not system_class.missing_extra() and name not in available:
            if not system_class(Setup(Profile.CONTENT_WORDS)).learns and not system_class.looks_at:
                available[name] = None
            elif name in newest:
                available[name] = newest[name]
    return available


def illustrate(
    dataset: Dataset, text: str, system: str | None = None, count: int = DEFAULT_PICTURE_COUNT
) -> list[Match]:
    """Returns the best pictures first, without those that have nothing in common with the text."""
    runs = ready(dataset)
    system = system or next(iter(runs))
    if system not in runs:
        if system in ILLUSTRATION.systems():
            raise Refusal(f"Train it first: run {system} on {dataset}.")
        raise names.not_found("illustrator", system, runs)
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    run, language = runs[system], detect_language(text, dataset.main_language)
    is_old = run is not None and run.key_version == 1
    query = Query(*(analyse_for_key_1(["", text]) if is_old else analyse(["", text], language)))
    if not keys_of(query.text):
        raise Refusal("The text has no nouns, verbs or adjectives to go by.")
    if not (analysed := dataset.items.exclude(analysis=None).count()):
        raise Refusal(f"{dataset} has no analysed items yet.")

    with keys.default_version(query.text.key.version):
        illustrator, pool = _indexed_pool(dataset, system, run, (dataset.state, analysed))
        illustrator.check_reads(language)
        scores = illustrator.scores(query)
    best: dict[str, int] = {}
    for index in np.argsort(-scores, kind="stable"):
        if len(best) == count:
            break
        if np.isfinite(scores[index]) and scores[index] != 0:
            best.setdefault(pool[index][1], index)
    items = dataset.items.select_related("picture").in_bulk([pool[i][0] for i in best.values()])
    return [Match(items[pool[index][0]], float(scores[index])) for index in best.values()]


def first_choices(illustrations: Sequence[Illustration]) -> list[tuple[Illustration, list[Item]]]:
    chosen = {pk for answer in illustrations for pk in answer.pictures[:MAX_CHOICES_SHOWN]}
    items = Item.objects.select_related("picture").in_bulk(chosen)
    return [
        (answer, [items[pk] for pk in answer.pictures[:MAX_CHOICES_SHOWN]])
        for answer in illustrations
    ]


@lru_cache(maxsize=4)
def _indexed_pool(
    dataset: Dataset, name: str, run: Run | None, state: Hashable
) -> tuple[Illustrator[Any], list[tuple[int, str]]]:
    """Returns the illustrator with its pool indexed, and the pool's items and their pictures.

    The arguments are the cache key, so they include everything that the index depends on.
    """
    settings = {"idf_from": "pool"} if name == VectorSpace.name else {}
    run = run or Run(
        dataset=dataset,
        system=name,
        task=ILLUSTRATION.name,
        parameters=settings,
        profile=Profile.CONTENT_WORDS,
    )
    trainer = Trainer(run, may_train=False)
    system = trainer.first_system()
    assert isinstance(system, Illustrator)
    pool = list(dataset.items.exclude(analysis=None).values_list("pk", "picture_id"))
    system.index(trainer.loader.pool(system, [pk for pk, _ in pool], is_scored=False))
    return system, pool
