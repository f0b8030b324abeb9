"""Scoring taggers against a gold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from django.db.models import Q, QuerySet

from accounts.models import User
from corpus.golds import secrecy
from corpus.golds.versions import require_gold
from corpus.models import Dataset, Gold, GoldEntry, Item, Split
from evaluation.scores.scopes.base import (
    ALL_ITEMS,
    MAX_CURVE_K,
    NothingToScore,
    RowCounts,
    ScoreScope,
    choose_split,
    splits_of,
)
from evaluation.scores.tag_errors import TagErrors, find_tag_errors
from picturable.measures import best_oot, references, tagging, top_k
from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import KEY_1, Key
from tagging.models import Output, Run, Task


@dataclass(frozen=True)
class TaggingScope(ScoreScope):
    task = Task.TAGGING
    measures = tagging.MEASURES
    main_measures = ["p@10", "r@10", "f1@10", "best_r", "oot_r"]

    gold: Gold

    @classmethod
    def find(
        cls, dataset: Dataset, gold: str | None, split: str | None, averaging: Averaging
    ) -> Self:
        chosen = require_gold(dataset, gold)
        splits = splits_of(dataset.items.filter(gold_entries__gold=chosen))
        if not splits:
            raise NothingToScore(f"Every picture of {chosen} is excluded from {dataset}.")
        return cls(dataset, chosen, choose_split(split, splits, chosen), splits, averaging)

    @property
    def headline(self) -> str:
        """As in Leong et al.: F1 against captions, and out-of-ten against people's votes."""
        return "f1@10" if self.gold.origin == Gold.Origin.CAPTIONS else "oot_r"

    @property
    def item_measure(self) -> str:
        return self.headline

    @property
    def description(self) -> str:
        return f"gold {self.gold} ({self.gold.get_origin_display()})"

    @property
    def signature(self) -> str:
        return (
            f"gold:{self.gold}|split:{self.split}|key:{self.key_version}"
            f"|profile:{self.gold.profile}|averaging:{self.averaging}{self._revision_suffix}"
        )

    @property
    def cache_key(self) -> str:
        """The key has the gold's id, because the name of a deleted gold can be used again."""
        parts = self.gold.pk, self.split, self.key_version, self.averaging, self.dataset.revision
        return "|".join(map(str, parts))

    @property
    def items(self) -> QuerySet[Item]:
        return self.dataset.items.filter(self.in_split(""), gold_entries__gold=self.gold)

    def fitting_runs(self) -> QuerySet[Run]:
        """A run must have the gold's profile, and must not have trained on the scored items."""
        runs = self._runs_of_task(Output.objects.all())
        # A run from before the splits last changed may have trained on today's test items.
        by_splits = [Run.Training.SPLIT, Run.Training.UPLOAD]
        runs = runs.exclude(training__in=by_splits, revision__lt=self.dataset.split_revision)
        if self.split in (Split.TRAIN, ALL_ITEMS) and Split.TRAIN in self.splits:
            runs = runs.exclude(training=Run.Training.SPLIT)
        return runs.filter(Q(training=Run.Training.UPLOAD) | Q(profile=self.gold.profile))

    def count_run(self, run: Run) -> RowCounts:
        return self._count_tags(self._tags_of(run))

    def count_answer(self, answer: Output) -> Counts:
        return tagging.count(self._tallies[answer.item_id], answer.tags)

    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]:
        return tagging.fractions(items, self.averaging, words)

    def references(self) -> dict[str, Callable[[], RowCounts]]:
        if self.gold.origin == Gold.Origin.CAPTIONS:
            return {TEXT_CEILING: self._count_text_ceiling}
        # Top K has no meaning if the best voter is chosen for each count, or if the unit is a word.
        mean_measures = best_oot.MEASURES if self.averaging is Averaging.WORD else self.measures
        return {
            UPPER_BOUND: partial(self._count_voters, references.best_annotator, best_oot.MEASURES),
            MEAN_ANNOTATOR: partial(self._count_voters, references.mean_annotator, mean_measures),
            TEXT_CEILING: self._count_text_ceiling,
        }

    def gold_tallies(self, item_ids: Iterable[int]) -> dict[int, Tally]:
        votes = self._votes_of(self.gold.entries.filter(item__in=item_ids))
        return {item: Tally(*keyed) for item, keyed in votes.items()}

    def tag_errors(self, run: Run) -> TagErrors:
        return find_tag_errors(self._analysed_items(), self._tallies, self._tags_of(run))

    def hides_items_from(self, user: User) -> bool:
        """An item's own score, or the tags that were missed, would give a hidden gold away."""
        return secrecy.applies(self.dataset, user) and self.split not in secrecy.OPEN_SPLITS

    def _votes_of(self, entries: QuerySet[GoldEntry]) -> dict[int, tuple[Votes, Key]]:
        """Returns each item's votes, with the key by which its tags are compared."""
        return {
            item: (votes, KEY_1 if self.key_version == 1 else Key(language, self.key_version))
            for item, votes, language in entries.values_list("item_id", "votes", "item__language")
        }

    @cached_property
    def _votes(self) -> dict[int, tuple[Votes, Key]]:
        return self._votes_of(self.gold.entries.filter(self.in_split()).order_by("item__position"))

    @cached_property
    def _tallies(self) -> dict[int, Tally]:
        return {item: Tally(votes, key) for item, (votes, key) in self._votes.items()}

    def _tags_of(self, run: Run) -> dict[int, list[str]]:
        return dict(run.outputs.filter(self.in_split()).values_list("item_id", "tags"))

    def _analysed_items(self) -> Iterable[Item]:
        return self.items.exclude(analysis=None).select_related("analysis").iterator()

    def _count_tags(self, tags: Mapping[int, Sequence[str]]) -> RowCounts:
        answers = {}
        hits, returned = np.zeros((2, MAX_CURVE_K))
        for item, tally in self._tallies.items():
            spellings = tally.key.distinct(tags.get(item, ()), MAX_CURVE_K)
            answers[item] = tally, list(spellings.values())
            hits[: len(spellings)] += [key in tally.counts for key in spellings]
            returned[: len(spellings)] += 1
        gold_tags = sum(len(tally.counts) for tally in self._tallies.values())
        return RowCounts(
            items={item: tagging.count(*answer) for item, answer in answers.items()},
            measures=self.measures,
            words=top_k.per_word(answers.values()) if self.averaging is Averaging.WORD else None,
            curves={
                "precision": (100 * hits.cumsum() / np.maximum(returned.cumsum(), 1)).tolist(),
                "recall": (100 * hits.cumsum() / max(gold_tags, 1)).tolist(),
            },
        )

    def _count_text_ceiling(self) -> RowCounts:
        rankings = {}
        for item in self._analysed_items():
            texts = item.analysis.title, item.analysis.text
            rankings[item.pk] = references.text_ceiling(self._tallies[item.pk], *texts)
        return self._count_tags(rankings)

    def _count_voters(
        self, count: Callable[[Votes, Key], Counts], measures: Sequence[str]
    ) -> RowCounts:
        items = {
            item: count(votes, key) for item, (votes, key) in self._votes.items() if len(votes) > 1
        }
        return RowCounts(items, measures)
