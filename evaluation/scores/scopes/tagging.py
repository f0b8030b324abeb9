"""Scoring taggers against a gold."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from django.db.models import Q, QuerySet

from accounts.models import User
from corpus.golds import secrecy
from corpus.golds.contents import Voter
from corpus.golds.judgments import find_judgment_sets, judgments_by_item
from corpus.golds.versions import marked_votes, require_gold
from corpus.models import Dataset, Gold, Item, Split
from evaluation.scores.scopes.base import (
    ALL_ITEMS,
    ITEMS_PER_BATCH,
    MAX_CURVE_K,
    OLD_SPLITS,
    NothingToScore,
    RowCounts,
    ScoreScope,
    choose_split,
    splits_of,
)
from evaluation.scores.scopes.choices import Choices
from evaluation.scores.series import Series
from evaluation.scores.tag_errors import Answered, TagErrors, find_tag_errors
from picturable import names
from picturable.batches import batched
from picturable.formats.tag_files.answer import MEANING_MARKS
from picturable.measures import best_oot, judged, references, top_k
from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.matching import Match
from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND
from picturable.measures.tagging import GoldItem, Scoring
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally, Votes
from picturable.systems.store import fingerprint
from picturable.text.keys import KEY_VERSION, Key
from tagging.models import Output, Run, Task

Tagged = tuple[Mapping[int, GoldItem], Mapping[int, Sequence[str]]]
"""Some items' golds and a row's tags for them, each by the item's id."""


@dataclass(frozen=True)
class TaggingScope(ScoreScope):
    task = Task.TAGGING

    gold: Gold

    @classmethod
    def find(cls, dataset: Dataset, choices: Choices) -> Self:
        gold = require_gold(dataset, choices.gold)
        mark = choices.mark or ""
        if mark not in ("", *MEANING_MARKS):
            raise names.not_found("mark", mark, MEANING_MARKS)
        splits = splits_of(dataset, dataset.all_items.filter(_is_in(gold, mark), is_excluded=False))
        if mark and not splits:
            raise NothingToScore(f"No tag of {gold} is marked “{mark}”.")
        if not splits:
            raise NothingToScore(f"Every picture of {gold} is excluded from {dataset}.")
        k = top_k.checked_cutoff(choices.k) if choices.k else top_k.cutoff_of(choices.sort or "")
        scoring = Scoring(Match.named(choices.match), Averaging.named(choices.averaging))
        scope = cls(
            dataset,
            gold,
            choose_split(choices.split, splits, gold),
            splits,
            scoring.including([f"f1@{k}"]),
            k,
            find_judgment_sets(dataset, choices.judged),
            mark,
        )
        languages = scope.items.order_by().values_list("language", flat=True).distinct()
        scoring.match.check_reads(languages)
        return scope

    @property
    def measures(self) -> list[str]:
        unjudged = [] if self.judgment_sets else judged.measures(self.scoring.cutoffs)
        return [name for name in self.scoring.measures if name not in unjudged]

    @property
    def main_measures(self) -> list[str]:
        k = self.k or 10
        is_captions = self.gold.origin == Gold.Origin.CAPTIONS
        others = [f"p@{k}", f"r@{k}", "oot_r"] if is_captions else ["best_r", f"f1@{k}", f"p@{k}"]
        by_judges = [f"judged_p@{k}"] if self.judgment_sets else []
        return list(dict.fromkeys([self.headline, *others, *by_judges]))

    @property
    def headline(self) -> str:
        """As in Leong et al.: F1 against captions, and out-of-ten against people's votes."""
        is_top_k = self.k or self.gold.origin == Gold.Origin.CAPTIONS
        return f"f1@{self.k or 10}" if is_top_k else "oot_r"

    @property
    def item_measure(self) -> str:
        return self.headline

    @property
    def description(self) -> str:
        part = f", tags marked “{self.mark}”" if self.mark else ""
        return f"gold {self.gold} ({self.gold.get_origin_display()}{part})"

    @property
    def signature(self) -> str:
        match, sets = self.scoring.match, ",".join(map(str, self.judgment_sets))
        return (
            f"gold:{self.gold}|split:{self.split}|key:{KEY_VERSION}"
            f"|profile:{self.gold.profile}|averaging:{self.scoring.averaging}"
            + ("" if match is Match.EXACT else f"|match:{match.signature}")
            + (f"|mark:{self.mark}" if self.mark else "")
            + (f"|judged:{sets}" if sets else "")
            + self._revision_suffix
        )

    @property
    def cache_key(self) -> str:
        """The key has the gold's id, because the name of a deleted gold can be used again."""
        sets = [judgments.pk for judgments in self.judgment_sets]
        analysis = self.dataset.analysis_version
        return fingerprint(self.gold.pk, self.signature, self.scoring.cutoffs, sets, analysis)

    @property
    def items(self) -> QuerySet[Item]:
        return self.dataset.all_items.filter(self.in_split(""), _is_in(self.gold, self.mark))

    def unfit(self) -> dict[str, Q]:
        gold, by_splits = self.gold, [Run.Training.SPLIT, Run.Training.UPLOAD]
        other_profile = (
            f"Its tags are not {gold.get_profile_display()}, as those of {gold} are. Run it again "
            "with this gold; it can still learn from another."
        )
        reasons = self._unfit_for_any_gold(Output.objects.all()) | {
            other_profile: ~Q(training=Run.Training.UPLOAD) & ~Q(profile=gold.profile),
            OLD_SPLITS: Q(training__in=by_splits, revision__lt=self.dataset.split_revision),
            "It learnt from answers of someone who has withdrawn. Run it again.": Q(
                gold__holds_withdrawn=True
            )
            & ~Q(training=Run.Training.NONE),
        }
        if self.split in (Split.TRAIN, ALL_ITEMS) and Split.TRAIN in self.splits:
            reasons["It learnt from the train split."] = Q(training=Run.Training.SPLIT)
        return reasons

    def count_run(self, run: Run) -> RowCounts:
        return self._count_tags(
            (self._gold_items(batch), _tags_of(run, batch)) for batch in self._batches()
        )

    def count_answers(self, answers: Iterable[Output]) -> Iterator[Counts]:
        for batch in batched(answers, ITEMS_PER_BATCH):
            items = self._gold_items([answer.item_id for answer in batch])
            for answer in batch:
                item = items[answer.item_id]
                yield self.scoring.count(item, self.scoring.guesses(item.tally, answer.tags))

    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]:
        return self.scoring.fractions(items, words)

    def references(self) -> dict[str, Callable[[], RowCounts]]:
        if self.gold.origin == Gold.Origin.CAPTIONS:
            return {TEXT_CEILING: self._count_text_ceiling}
        # Top K has no meaning if the best voter is chosen for each count, or if the unit is a word.
        is_by_word = self.scoring.averaging is Averaging.WORD
        mean_measures = best_oot.MEASURES if is_by_word else self.measures
        return {
            UPPER_BOUND: partial(self._count_voters, references.best_annotator, best_oot.MEASURES),
            MEAN_ANNOTATOR: partial(self._count_voters, references.mean_annotator, mean_measures),
            TEXT_CEILING: self._count_text_ceiling,
        }

    def gold_tallies(self, item_ids: Iterable[int]) -> dict[int, Tally]:
        return {item: Tally(*keyed) for item, keyed in self._votes_of(item_ids).items()}

    def tag_errors(self, series: Series) -> TagErrors:
        def answered() -> Iterator[Answered]:
            for batch in self._batches():
                tallies = self.gold_tallies(batch)
                seeds = [_tags_of(run, batch) for run in series.runs]
                for item in _analysed(batch):
                    yield Answered(
                        item, tallies[item.pk], [seed.get(item.pk, ()) for seed in seeds]
                    )

        return find_tag_errors(answered(), len(series.runs), self.scoring.match)

    def hides_items_from(self, user: User) -> bool:
        """An item's own score, or the tags that were missed, would give a hidden gold away."""
        return secrecy.applies(self.dataset, user) and self.split not in secrecy.OPEN_SPLITS

    def _votes_of(self, item_ids: Iterable[int]) -> dict[int, tuple[Votes, Key]]:
        """Returns each item's votes, with the key by which its tags are compared."""
        entries = self.gold.entries.filter(item__in=item_ids).order_by("item__position")
        fields = ["item_id", "item__language", "votes"]
        if self.mark:
            marked = entries.filter(marks__contains=self.mark).values_list(*fields, "voters")
            rows = [(item, language, self._part_of(*votes)) for item, language, *votes in marked]
        else:
            rows = list(entries.values_list(*fields))
        return {item: (votes, Key(language)) for item, language, votes in rows}

    def _part_of(self, votes: Votes, voters: list[Voter]) -> Votes:
        parts = (
            [pick.text for pick in picks if pick.mark == self.mark]
            for picks in marked_votes(votes, voters)
        )
        return list(filter(None, parts))

    def _batches(self) -> Iterator[list[int]]:
        """Yields the items' ids in order. Only one batch's tags are in memory at a time."""
        ids = self.items.order_by("position").values_list("pk", flat=True)
        return batched(ids, ITEMS_PER_BATCH)

    def _gold_items(self, batch: list[int]) -> dict[int, GoldItem]:
        """The last batch is kept, so the runs of a split that is one batch share its reading."""
        if list(self._last_batch) != batch:
            tallies = self.gold_tallies(batch)
            judgments = judgments_by_item(self.judgment_sets, Q(item__in=batch))
            texts = Item.objects.filter(pk__in=batch).values_list("pk", "title", "text")
            in_text = {
                item: top_k.tags_in(f"{title}\n{text}", tallies[item])
                for item, title, text in texts.iterator(200)
            }
            self._last_batch.clear()
            for item, tally in tallies.items():
                shares = judged.shares_right(judgments[item], tally.key)
                self._last_batch[item] = GoldItem(
                    tally, in_text[item], shares if self.judgment_sets else None
                )
        return self._last_batch

    @cached_property
    def _last_batch(self) -> dict[int, GoldItem]:
        return {}

    def _count_tags(self, batches: Iterable[Tagged]) -> RowCounts:
        row, curves = RowCounts(self.measures), top_k.Curves(MAX_CURVE_K)
        words = self.scoring.word_counts()
        for items, tags in batches:
            for item, guesses in self.scoring.all_guesses(items, tags).items():
                row.add(item, self.scoring.count(items[item], guesses))
                curves.add(guesses)
                if words:
                    words.add(guesses)
        row.curves, row.words = curves.points(), words.columns() if words else None
        return row

    def _count_text_ceiling(self) -> RowCounts:
        def best_tags(batch: list[int]) -> Tagged:
            tallies = self.gold_tallies(batch)
            rankings = {
                item.pk: references.text_ceiling(
                    tallies[item.pk], item.analysis.title, item.analysis.text
                )
                for item in _analysed(batch)
            }
            return {item: GoldItem(tally) for item, tally in tallies.items()}, rankings

        return self._count_tags(map(best_tags, self._batches()))

    def _count_voters(
        self, count: Callable[[Votes, Key, Scoring], Counts], measures: Sequence[str]
    ) -> RowCounts:
        row = RowCounts(measures)
        for batch in self._batches():
            for item, (votes, key) in self._votes_of(batch).items():
                if len(votes) > 1:
                    row.add(item, count(votes, key, self.scoring))
        return row


def _tags_of(run: Run, batch: list[int]) -> dict[int, list[str]]:
    return dict(run.outputs.filter(item__in=batch).values_list("item_id", "tags"))


def _analysed(batch: list[int]) -> Iterator[Item]:
    items = Item.objects.filter(pk__in=batch).exclude(analysis=None)
    return items.select_related("analysis").iterator(200)


def _is_in(gold: Gold, mark: str) -> Q:
    has_mark = Q(gold_entries__marks__contains=mark) if mark else Q()
    return Q(gold_entries__gold=gold) & has_mark
