"""What the scopes of both tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from accounts.models import User
from corpus.golds.judgments import NO_SETS
from corpus.models import Dataset, Gold, Item, JudgmentSet, Split
from evaluation.scores.scopes.choices import Choices
from evaluation.scores.series import Series, in_series
from evaluation.scores.tag_errors import TagErrors
from picturable import names
from picturable.errors import NotFound
from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.matching import Match
from picturable.measures.tagging import Scoring
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally
from tagging.models import Run, Task
from tagging.runs.rows import newest_of_rows

ALL_ITEMS = "all"
MAX_CURVE_K = 20
ITEMS_PER_BATCH = 2000
OLD_SPLITS = "The splits have changed since, so it may have learnt from these items."


class NothingToScore(NotFound):
    """The gold or the pool exists by name, but has no items."""


class EmptySplit(NotFound):
    """The gold or the pool has items, but none in the split that was asked for."""


@dataclass
class RowCounts:
    """The counts behind one row of a leaderboard. Columns take far less memory than rows."""

    measures: Sequence[str]
    """The measures that make sense for the row."""
    ids: list[int] = field(default_factory=list)
    columns: dict[str, list[float]] = field(default_factory=dict)
    words: Columns | None = None
    """The counts of each gold tag, if top K is averaged by word."""
    curves: dict[str, list[float]] = field(default_factory=dict)
    pool: int | None = None

    def add(self, item: int, counts: Counts) -> None:
        self.ids.append(item)
        for name, count in counts.items():
            self.columns.setdefault(name, []).append(count)


@dataclass(frozen=True)
class ScoreScope(ABC):
    """What runs are scored on, and how: a dataset, a gold, a split and a matching.

    Two scores are comparable if their scopes have the same signature.
    """

    task: ClassVar[Task]

    dataset: Dataset
    gold: Gold | None
    split: str
    splits: list[str]
    """The splits that have something to score."""
    scoring: Scoring = Scoring()
    k: int | None = None
    """The K that was asked for, if any."""
    judgment_sets: tuple[JudgmentSet, ...] = ()
    mark: str = ""
    """If given, only the gold tags with this mark count."""

    @classmethod
    @abstractmethod
    def find(cls, dataset: Dataset, choices: Choices) -> Self: ...

    @property
    def matches(self) -> list[Match]:
        """The matchings that a page offers."""
        return list(Match) if self.gold else []

    @property
    def choices(self) -> Choices:
        """The choices by which `find` gives this scope again, whatever has been added since."""
        return Choices(
            task=self.task,
            gold=str(self.gold) if self.gold else None,
            split=self.split,
            averaging=self.scoring.averaging,
            match=self.scoring.match,
            k=self.k,
            judged=",".join(map(str, self.judgment_sets)) or NO_SETS,
            mark=self.mark,
        )

    def shown(self, asked: Choices) -> Choices:
        """What a page of this scope has on screen, for the links that lead away from it."""
        gold = str(self.gold) if self.gold else None
        return asked._replace(task=self.task, gold=gold, split=self.split, mark=self.mark)

    @property
    @abstractmethod
    def measures(self) -> list[str]: ...

    @property
    @abstractmethod
    def main_measures(self) -> list[str]:
        """The few measures that are shown first, beginning with the headline."""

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
    def unfit(self) -> dict[str, Q]:
        """Each reason why a run cannot fairly be scored here, with the runs that it applies to."""

    @abstractmethod
    def count_run(self, run: Run) -> RowCounts:
        """Counts a run's answers. An item that the run lacks is not attempted, and costs recall."""

    @abstractmethod
    def count_answers(self, answers: Iterable[Any]) -> Iterator[Counts]:
        """The counts of each `Output` or `Illustration`, which need not be saved."""

    @abstractmethod
    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]: ...

    def pooled_fractions(self, items: Columns) -> dict[str, Fraction]:
        """Returns the measures with one unit per item, whatever this scope's averaging is."""
        pooled = replace(self.scoring, averaging=Averaging.POOLED)
        return replace(self, scoring=pooled).fractions(items)

    def references(self) -> dict[str, Callable[[], RowCounts]]:
        """Returns a function that counts each reference row, by the row's name."""
        return {}

    def gold_tallies(self, item_ids: Iterable[int]) -> dict[int, Tally]:
        return {}

    def tag_errors(self, series: Series) -> TagErrors:
        return TagErrors(by_part_of_speech=[], missed=[], wrong=[])

    def hides_items_from(self, user: User) -> bool:
        return False

    def runs(self) -> QuerySet[Run]:
        """The task's finished runs, each with `why_unfit`, which is empty if it can be scored."""
        reasons = (When(runs, then=Value(reason)) for reason, runs in self.unfit().items())
        runs = Run.objects.finished().filter(dataset=self.dataset, task=self.task)
        annotated: QuerySet[Run] = runs.annotate(why_unfit=Case(*reasons, default=Value("")))
        return annotated.select_related("gold", "trained_on")

    def fitting_runs(self) -> QuerySet[Run]:
        return self.runs().filter(Q(why_unfit=""))

    def newest_series(self) -> list[Series]:
        """The run that each row shows, with its seeds. Uploads for several splits share a row."""
        return _newest_series(list(self.runs()))

    def series_of(self, run: Run) -> Series:
        """The run with those of its seeds that can be scored here. The run itself must fit."""
        return Series(tuple(self.fitting_runs().filter(pk__in=run.seeds).order_by("pk")))

    def runs_without_a_row(self) -> list[tuple[Run, str]]:
        """The first run of each finished series that has no row, newest first, with the reason."""
        runs = list(self.runs())
        shown = {series.first for series in _newest_series(runs)}
        return [
            (series.first, _why_unfit(series.first) or "A newer run has its place in the row.")
            for series in reversed(in_series(runs))
            if shown.isdisjoint(series.runs)
        ]

    def in_split(self, path: str = "item__") -> Q:
        included = Q(**{f"{path}is_excluded": False})
        return included if self.split == ALL_ITEMS else included & Q(**{f"{path}split": self.split})

    @property
    def _revision_suffix(self) -> str:
        return f"|revision:{self.dataset.revision}" if self.dataset.revision else ""

    def _unfit_for_any_gold(self, answers: QuerySet[Any]) -> dict[str, Q]:
        has_answers = Q(Exists(answers.filter(self.in_split(), run=OuterRef("pk"))))
        is_partial = Q(training=Run.Training.UPLOAD) | ~Q(split="") | Q(limit__isnull=False)
        return {
            "It learnt from another dataset, which shares pictures or texts with this one.": Q(
                training=Run.Training.OVERLAP
            ),
            # Answers for dev say nothing of test.
            f"It has no answers for the split “{self.split}”.": is_partial & ~has_answers,
        }


def _newest_series(runs: Sequence[Run]) -> list[Series]:
    current = newest_of_rows(runs)
    series = {run.series or run.pk for run in current}
    uploads = {run.label for run in current if run.is_upload}
    shown = (
        run
        for run in runs
        if not _why_unfit(run)
        and ((run.series or run.pk) in series or (run.is_upload and run.label in uploads))
    )
    return list({row.first.label: row for row in in_series(shown)}.values())


def _why_unfit(run: Run) -> str:
    """Takes a run from `ScoreScope.runs`."""
    return str(vars(run)["why_unfit"])


def splits_of(dataset: Dataset, items: QuerySet[Item]) -> list[str]:
    """Returns the items' splits, with test first and "all" last, or [] if there are no items."""
    present = dataset.splits_among(items)
    named = [split for split in reversed(Split.values) if split in present]
    return [*named, ALL_ITEMS] if present else []


def choose_split(wanted: str | None, splits: list[str], owner: Gold | Dataset) -> str:
    split = wanted or (Split.TEST.value if Split.TEST in splits else ALL_ITEMS)
    if split not in splits:
        refusal = names.not_found(f"split of {owner}", split, splits)
        raise EmptySplit(str(refusal)) if split in Split.values else refusal
    return split
