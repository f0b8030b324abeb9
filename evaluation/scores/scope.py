"""What a score is measured on. Two scores are comparable if their signatures are the same."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from corpus.golds.versions import require_gold
from corpus.models import Dataset, Gold, Item, Split
from picturable import names
from picturable.errors import NotFound
from picturable.measures import counts as measures
from picturable.measures.counts import Averaging
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import KEY_VERSION
from tagging.models import Illustration, Output, Run, Task

ALL_ITEMS = "all"


@dataclass(frozen=True)
class Basis:
    dataset: Dataset
    gold: Gold | None
    """None for illustration, where each text's own picture is the right answer."""
    split: str
    splits: list[str]
    """Those that have something to score."""
    averaging: Averaging = Averaging.POOLED

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        task: str = Task.TAGGING,
        gold: str | None = None,
        split: str | None = None,
        averaging: str | None = None,
    ) -> Self:
        """From names as users give them. The defaults are the newest gold, test and pooled."""
        if task not in Task.values:
            raise names.not_found("task", task, Task.values)
        if averaging and averaging not in set(Averaging):
            raise names.not_found("averaging", averaging, Averaging)
        chosen = require_gold(dataset, gold) if task == Task.TAGGING else None
        present = set(
            _scored(dataset, chosen).order_by().values_list("split", flat=True).distinct()
        )
        if not present:
            which = f"of {chosen} that are not excluded" if chosen else "outside the train split"
            raise NotFound(f"{dataset} has no items {which}.")
        splits = [each for each in reversed(Split.values) if each in present] + [ALL_ITEMS]
        split = split or (Split.TEST.value if Split.TEST in splits else ALL_ITEMS)
        if split not in splits:
            raise names.not_found(f"split of {chosen or dataset}", split, splits)
        how = Averaging(averaging) if averaging and chosen else Averaging.POOLED
        return cls(dataset, chosen, split, splits, how)

    @property
    def task(self) -> Task:
        return Task.TAGGING if self.gold else Task.ILLUSTRATION

    @property
    def measures(self) -> list[str]:
        return measures.MEASURES if self.gold else measures.ILLUSTRATION_MEASURES

    @property
    def headline(self) -> str:
        """Each paper's own: top-1 for illustration, F1 against captions, oot against votes."""
        if self.gold is None:
            return "top1"
        return "f1@10" if self.gold.origin == Gold.Origin.CAPTIONS else "oot_r"

    @cached_property
    def signature(self) -> str:
        revision = f"|revision:{self.dataset.revision}" if self.dataset.revision else ""
        if self.gold is None:
            # Within a revision items are only added, so their number tells one pool from another.
            return f"task:illustration|split:{self.split}|texts:{self.items.count()}{revision}"
        return (
            f"gold:{self.gold}|split:{self.split}|key:{KEY_VERSION}|profile:{self.gold.profile}"
            f"|averaging:{self.averaging}{revision}"
        )

    @property
    def cache_key(self) -> str:
        """A deleted gold's name can be used again, but not its number."""
        if self.gold is None:
            return self.signature
        return f"{self.gold.pk}|{self.split}|{KEY_VERSION}|{self.averaging}|{self.dataset.revision}"

    @property
    def items(self) -> QuerySet[Item]:
        return _scored(self.dataset, self.gold).filter(self.in_split(""))

    @cached_property
    def votes(self) -> dict[int, Votes]:
        """By item, in the dataset's order."""
        assert self.gold is not None
        entries = self.gold.entries.filter(self.in_split()).order_by("item__position")
        return dict(entries.values_list("item_id", "votes"))

    @cached_property
    def tallies(self) -> dict[int, Tally]:
        return {item: Tally(votes) for item, votes in self.votes.items()}

    def in_split(self, path: str = "item__") -> Q:
        included = Q(**{f"{path}is_excluded": False})
        return included if self.split == ALL_ITEMS else included & Q(**{f"{path}split": self.split})

    def fitting_runs(self) -> QuerySet[Run]:
        """A run must have the gold's profile, and must not have trained on the scored items."""
        runs = Run.objects.finished().filter(dataset=self.dataset, task=self.task)
        answers = (Output if self.gold else Illustration).objects.filter(self.in_split())
        is_upload = Q(training=Run.Training.UPLOAD)
        # An upload for dev says nothing of test.
        runs = runs.filter(~is_upload | Exists(answers.filter(run=OuterRef("pk"))))
        runs = runs.exclude(training=Run.Training.OVERLAP)
        if self.gold is None:
            # A run from before the last import had a smaller pool.
            has_last = Exists(answers.filter(run=OuterRef("pk"), item=self.items.last()))
            return runs.filter(is_upload | has_last, revision=self.dataset.revision)
        # Under earlier splits, today's test items may have been trained on.
        by_splits = [Run.Training.SPLIT, Run.Training.UPLOAD]
        runs = runs.exclude(training__in=by_splits, revision__lt=self.dataset.split_revision)
        if self.split in (Split.TRAIN, ALL_ITEMS) and Split.TRAIN in self.splits:
            runs = runs.exclude(training=Run.Training.SPLIT)
        return runs.filter(is_upload | Q(profile=self.gold.profile))

    def newest_runs(self) -> list[Run]:
        return list({run.system: run for run in self.fitting_runs().order_by("pk")}.values())

    def tags_of(self, run: Run) -> dict[int, list[str]]:
        return dict(run.outputs.filter(self.in_split()).values_list("item_id", "tags"))


def _scored(dataset: Dataset, gold: Gold | None) -> QuerySet[Item]:
    if gold is None:
        return dataset.items.exclude(split=Split.TRAIN)
    return dataset.items.filter(gold_entries__gold=gold)
