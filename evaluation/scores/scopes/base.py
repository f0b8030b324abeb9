"""What the scopes of both tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from corpus.models import Dataset, Gold, Item, Split
from evaluation.scores.tag_errors import TagErrors
from picturable import names
from picturable.errors import NotFound
from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally
from picturable.text.keys import KEY_VERSION
from tagging.models import Run, Task

ALL_ITEMS = "all"
MAX_CURVE_K = 20


class NothingToScore(NotFound):
    """The gold or the pool exists by name, but has no items."""


@dataclass(frozen=True)
class RowCounts:
    """The counts behind one row of a leaderboard."""

    items: Mapping[int, Counts]
    measures: Sequence[str]
    """The measures that make sense for the row."""
    words: Columns | None = None
    """The counts of each gold tag, if top K is averaged by word."""
    curves: dict[str, list[float]] = field(default_factory=dict)
    pool: int | None = None


@dataclass(frozen=True)
class ScoreScope(ABC):
    """What runs are scored on: a dataset, a gold, a split, an averaging and a version of the key.

    Two scores are comparable if their scopes have the same signature.
    """

    task: ClassVar[Task]
    measures: ClassVar[list[str]]
    main_measures: ClassVar[list[str]]
    """The measures that a run's own page shows."""

    dataset: Dataset
    gold: Gold | None
    split: str
    splits: list[str]
    """The splits that have something to score."""
    averaging: Averaging = Averaging.POOLED
    key_version: int = KEY_VERSION

    @classmethod
    @abstractmethod
    def find(
        cls, dataset: Dataset, gold: str | None, split: str | None, averaging: Averaging
    ) -> Self: ...

    @property
    @abstractmethod
    def headline(self) -> str:
        """The measure that a leaderboard is sorted by, unless another is asked for."""

    @property
    @abstractmethod
    def item_measure(self) -> str:
        """The measure that orders a run's items from best to worst."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def signature(self) -> str: ...

    @property
    @abstractmethod
    def cache_key(self) -> str: ...

    @property
    @abstractmethod
    def items(self) -> QuerySet[Item]: ...

    @abstractmethod
    def fitting_runs(self) -> QuerySet[Run]:
        """The finished runs that can fairly be scored on this scope."""

    @abstractmethod
    def count_run(self, run: Run) -> RowCounts:
        """Counts a run's answers. An item that the run lacks is not attempted, and costs recall."""

    @abstractmethod
    def count_answer(self, answer: Any) -> Counts:
        """The counts of one `Output` or `Illustration`, which need not be saved."""

    @abstractmethod
    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]: ...

    def pooled_fractions(self, items: Columns) -> dict[str, Fraction]:
        """Returns the measures with one unit per item, whatever this scope's averaging is."""
        return replace(self, averaging=Averaging.POOLED).fractions(items)

    def references(self) -> dict[str, Callable[[], RowCounts]]:
        """Returns a function that counts each reference row, by the row's name."""
        return {}

    def gold_tallies(self, item_ids: Iterable[int]) -> dict[int, Tally]:
        return {}

    def tag_errors(self, run: Run) -> TagErrors:
        return TagErrors(by_part_of_speech=[], missed=[], wrong=[])

    def hides_items_from(self, user: User) -> bool:
        return False

    def newest_runs(self) -> list[Run]:
        return list({run.system: run for run in self.fitting_runs().order_by("pk")}.values())

    def in_split(self, path: str = "item__") -> Q:
        included = Q(**{f"{path}is_excluded": False})
        return included if self.split == ALL_ITEMS else included & Q(**{f"{path}split": self.split})

    @property
    def _revision_suffix(self) -> str:
        return f"|revision:{self.dataset.revision}" if self.dataset.revision else ""

    def _runs_of_task(self, answers: QuerySet[Any]) -> QuerySet[Run]:
        """The finished runs, without those that are unfit for every scope of this split."""
        runs = Run.objects.finished().filter(dataset=self.dataset, task=self.task)
        # An upload is kept only if it has answers in this split: answers for dev say nothing of
        # test.
        answers_split = Exists(answers.filter(self.in_split(), run=OuterRef("pk")))
        runs = runs.filter(~Q(training=Run.Training.UPLOAD) | answers_split)
        return runs.exclude(training=Run.Training.OVERLAP)


def splits_of(items: QuerySet[Item]) -> list[str]:
    """Returns the items' splits, with test first and "all" last, or [] if there are no items."""
    present = set(items.order_by().values_list("split", flat=True).distinct())
    named = [split for split in reversed(Split.values) if split in present]
    return [*named, ALL_ITEMS] if present else []


def choose_split(wanted: str | None, splits: list[str], owner: Gold | Dataset) -> str:
    split = wanted or (Split.TEST.value if Split.TEST in splits else ALL_ITEMS)
    if split not in splits:
        raise names.not_found(f"split of {owner}", split, splits)
    return split
