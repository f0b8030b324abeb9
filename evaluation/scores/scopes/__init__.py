"""What a score is measured on. Each task has its own class of scope."""

from corpus.models import Dataset
from evaluation.scores.scopes.base import ALL_ITEMS, NothingToScore, ScoreScope
from evaluation.scores.scopes.illustration import IllustrationScope
from evaluation.scores.scopes.tagging import TaggingScope
from picturable import names
from picturable.measures.top_k import Averaging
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
) -> ScoreScope:
    """Finds a scope by names as users give them. Defaults: the newest gold, test and pooled."""
    if task not in SCOPES:
        raise names.not_found("task", task, Task.values)
    if averaging and averaging not in set(Averaging):
        raise names.not_found("averaging", averaging, Averaging)
    return SCOPES[task].find(dataset, gold, split, Averaging(averaging or Averaging.POOLED))
