"""A dataset's best pictures for any text, on request."""

from collections.abc import Sequence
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
from picturable.text.analyser import analyse
from picturable.text.profiles import Profile
from tagging.models import Illustration, Run
from tagging.runs.tasks import ILLUSTRATION
from tagging.runs.training import Trainer

PICTURES = 12
CHOICES_SHOWN = 5


class Match(NamedTuple):
    item: Item
    score: float


def ready(dataset: Dataset) -> dict[str, Run | None]:
    """The illustrators that can answer now, the default first, with the runs that trained them."""
    runs = dataset.runs.exclude(finished_at=None).filter(revision=dataset.revision).order_by("pk")
    newest = {run.system: run for run in runs}
    found: dict[str, Run | None] = {VectorSpace.name: None}
    for name, kind in ILLUSTRATION.systems().items():
        if not kind.missing_extra() and name not in found:
            if not kind(Setup(Profile.CONTENT_WORDS)).learns and not kind.looks_at:
                found[name] = None
            elif name in newest:
                found[name] = newest[name]
    return found


def illustrate(
    dataset: Dataset, text: str, system: str | None = None, count: int = PICTURES
) -> list[Match]:
    """Best first. A picture that has nothing in common with the text is left out."""
    runs = ready(dataset)
    system = system or next(iter(runs))
    if system not in runs:
        if system in ILLUSTRATION.systems():
            raise Refusal(f"Train it first: picturable run {system} --dataset {dataset}")
        raise names.not_found("illustrator", system, runs)
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    query = Query(*analyse(["", text]))
    if not keys_of(query.text):
        raise Refusal("The text has no nouns, verbs or adjectives to go by.")
    pool = tuple(dataset.items.exclude(analysis=None).values_list("pk", "picture_id"))
    if not pool:
        raise Refusal(f"{dataset} has no analysed items yet.")

    scores = _indexed(dataset, system, runs[system], pool, dataset.hides_test).scores(query)
    best: dict[str, int] = {}
    for index in np.argsort(-scores, kind="stable"):
        if len(best) < count and np.isfinite(scores[index]) and scores[index] != 0:
            best.setdefault(pool[index][1], index)
    items = dataset.items.select_related("picture").in_bulk([pool[i][0] for i in best.values()])
    return [Match(items[pool[index][0]], float(scores[index])) for index in best.values()]


def first_choices(illustrations: Sequence[Illustration]) -> list[tuple[Illustration, list[Item]]]:
    chosen = {pk for each in illustrations for pk in each.pictures[:CHOICES_SHOWN]}
    items = Item.objects.select_related("picture").in_bulk(chosen)
    return [(each, [items[pk] for pk in each.pictures[:CHOICES_SHOWN]]) for each in illustrations]


@lru_cache(maxsize=4)
def _indexed(
    dataset: Dataset, name: str, run: Run | None, pool: tuple[tuple[int, str], ...], hides: bool
) -> Illustrator[Any]:
    """The arguments are all that the index depends on."""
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
    system.index(trainer.loader.pool(system, [pk for pk, _ in pool], is_scored=False))
    return system
