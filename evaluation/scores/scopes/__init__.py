"""What a score is measured on. Each task has its own class of scope."""

from corpus.models import Dataset
from evaluation.scores.scopes.base import ALL_ITEMS, EmptySplit, NothingToScore, ScoreScope
from evaluation.scores.scopes.choices import Choices
from evaluation.scores.scopes.illustration import IllustrationScope
from evaluation.scores.scopes.tagging import TaggingScope
from picturable import names
from tagging.models import Task

__all__ = [
    "ALL_ITEMS",
    "SCOPES",
    "Choices",
    "EmptySplit",
    "NothingToScore",
    "ScoreScope",
    "find_scope",
]

SCOPES: dict[str, type[ScoreScope]] = {
    Task.TAGGING: TaggingScope,
    Task.ILLUSTRATION: IllustrationScope,
}


def find_scope(dataset: Dataset, choices: Choices) -> ScoreScope:
    task = choices.task or Task.TAGGING
    if task not in SCOPES:
        raise names.not_found("task", task, Task.values)
    return SCOPES[task].find(dataset, choices)
