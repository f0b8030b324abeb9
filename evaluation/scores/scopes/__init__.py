"""What a score is measured on. Each task has its own class of scope."""

from dataclasses import replace

from corpus.models import Dataset
from evaluation.scores.scopes.base import ALL_ITEMS, NothingToScore, ScoreScope
from evaluation.scores.scopes.illustration import IllustrationScope
from evaluation.scores.scopes.tagging import TaggingScope
from picturable import names
from picturable.measures.top_k import Averaging
from picturable.text.keys import version_named
from tagging.models import Task

__all__ = ["ALL_ITEMS", "SCOPES", "NothingToScore", "ScoreScope", "find_scope"]

SCOPES: dict[str, type[ScoreScope]] = {
    Task.TAGGING: TaggingScope,
    Task.ILLUSTRATION: IllustrationScope,
}


def find_scope(
    dataset: Dataset,
    task: str = Task.TAGGING,
    gold: str | None = None,
    split: str | None = None,
    averaging: str | None = None,
    key: str | int | None = None,
) -> ScoreScope:
    """Finds a scope by names as users give them.

    The defaults are the newest gold, the test split, pooled averaging and the newest key.
    """
    if task not in SCOPES:
        raise names.not_found("task", task, Task.values)
    if averaging and averaging not in set(Averaging):
        raise names.not_found("averaging", averaging, Averaging)
    scope = SCOPES[task].find(dataset, gold, split, Averaging(averaging or Averaging.POOLED))
    return replace(scope, key_version=version_named(key)) if key else scope
