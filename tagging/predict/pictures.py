"""A dataset's best pictures for any text, on request."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from corpus.models import Dataset, Item
from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.systems.base import Setup
from picturable.systems.catalogue import find_system
from picturable.systems.illustrators.base import Illustrator, Query, keys_of
from picturable.systems.illustrators.vectorspace import VectorSpace
from picturable.text.analyser import analyse
from picturable.text.detection import detect_language
from picturable.text.profiles import Profile
from tagging.models import Illustration, Task, TrainedModel
from tagging.runs.loading import ItemLoader
from tagging.runs.tasks import ILLUSTRATION
from tagging.runs.trained_models import find_model, trained_rows
from tagging.runs.training import Trainer, check_usable, server_setup

DEFAULT_PICTURE_COUNT = 12
MAX_CHOICES_SHOWN = 5


class Match(NamedTuple):
    item: Item
    score: float


def ready(dataset: Dataset) -> list[str]:
    """Returns the illustrators that can answer now, the default first."""
    trained = [run.label for run in trained_rows(Task.ILLUSTRATION, dataset)]
    return list(dict.fromkeys([*_untrained(dataset), *trained]))


def _untrained(dataset: Dataset) -> list[str]:
    """An illustrator that looks at pictures waits for a run, which computes their features."""
    has_run = set(dataset.runs.finished().values_list("system", flat=True))
    return [VectorSpace.name] + [
        name
        for name, system_class in ILLUSTRATION.systems().items()
        if not system_class.missing_extra()
        and not system_class(Setup(Profile.CONTENT_WORDS)).learns
        and (name in has_run or not system_class.looks_at)
    ]


def illustrate(
    dataset: Dataset, text: str, system: str | None = None, count: int = DEFAULT_PICTURE_COUNT
) -> list[Match]:
    """Returns the best pictures first, without those that have nothing in common with the text."""
    system = system or VectorSpace.name
    model = None
    if system not in _untrained(dataset):
        model = find_model(system, dataset, Task.ILLUSTRATION)
        check_usable(model)
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    language = detect_language(text, dataset.main_language)
    query = Query(*analyse(["", text], language))
    if not keys_of(query.text):
        raise Refusal("The text has no nouns, verbs or adjectives to go by.")
    if not (analysed := dataset.items.exclude(analysis=None).count()):
        raise Refusal(f"{dataset} has no analysed items yet.")

    illustrator, pool = _indexed_pool(dataset, model or system, (dataset.state, analysed))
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
    dataset: Dataset, source: TrainedModel | str, state: Hashable
) -> tuple[Illustrator[Any], list[tuple[int, str]]]:
    """Returns the illustrator with its pool indexed, and the pool's items and their pictures.

    The arguments are the cache key, so they include everything that the index depends on.
    """
    if isinstance(source, TrainedModel):
        system = Trainer(source.run, is_on_request=True).with_model(source)
    else:
        settings = {"idf_from": "pool"} if source == VectorSpace.name else {}
        system = find_system(source)(server_setup(Profile.CONTENT_WORDS, {}), settings)
    assert isinstance(system, Illustrator)
    pool = list(dataset.items.exclude(analysis=None).values_list("pk", "picture_id"))
    system.index(ItemLoader(type(system), {}).pool(system, [pk for pk, _ in pool], is_scored=False))
    return system, pool
