"""Scoring taggers against a gold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from django.db.models import Q, QuerySet

from accounts.models import User
from corpus.golds import secrecy
from corpus.golds.contents import Voter
from corpus.golds.judgments import find_judgment_sets, judgments_by_item
from corpus.golds.versions import marked_votes, require_gold
from corpus.models import Dataset, Gold, GoldEntry, Item, Split
from evaluation.scores.scopes.base import (
    ALL_ITEMS,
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
from evaluation.scores.tag_errors import TagErrors, find_tag_errors
from picturable import names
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
        return self._count_tags(self._tags_of(run), self._gold_items)

    def count_answer(self, answer: Output) -> Counts:
        return self._count_item(self._gold_items[answer.item_id], answer.tags)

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
        votes = self._votes_of(self.gold.entries.filter(item__in=item_ids))
        return {item: Tally(*keyed) for item, keyed in votes.items()}

    def tag_errors(self, series: Series) -> TagErrors:
        seeds = list(map(self._tags_of, series.runs))
        return find_tag_errors(self._analysed_items(), self._tallies, seeds, self.scoring.match)

    def hides_items_from(self, user: User) -> bool:
        """An item's own score, or the tags that were missed, would give a hidden gold away."""
        return secrecy.applies(self.dataset, user) and self.split not in secrecy.OPEN_SPLITS

    def _votes_of(self, entries: QuerySet[GoldEntry]) -> dict[int, tuple[Votes, Key]]:
        """Returns each item's votes, with the key by which its tags are compared."""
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

    @cached_property
    def _votes(self) -> dict[int, tuple[Votes, Key]]:
        return self._votes_of(self.gold.entries.filter(self.in_split()).order_by("item__position"))

    @cached_property
    def _tallies(self) -> dict[int, Tally]:
        return {item: Tally(votes, key) for item, (votes, key) in self._votes.items()}

    @cached_property
    def _gold_items(self) -> dict[int, GoldItem]:
        judgments = judgments_by_item(self.judgment_sets, self.in_split())
        texts = self.items.values_list("pk", "title", "text").iterator(200)
        in_text = {
            item: top_k.tags_in(f"{title}\n{text}", self._tallies[item])
            for item, title, text in texts
            if item in self._tallies
        }
        return {
            item: GoldItem(
                tally,
                in_text.get(item, set()),
                judged.shares_right(judgments[item], tally.key) if self.judgment_sets else None,
            )
            for item, tally in self._tallies.items()
        }

    def _count_item(self, item: GoldItem, tags: Sequence[str]) -> Counts:
        return self.scoring.count(item, self.scoring.guesses(item.tally, tags))

    def _tags_of(self, run: Run) -> dict[int, list[str]]:
        return dict(run.outputs.filter(self.in_split()).values_list("item_id", "tags"))

    def _analysed_items(self) -> Iterable[Item]:
        return self.items.exclude(analysis=None).select_related("analysis").iterator()

    def _count_tags(
        self, tags: Mapping[int, Sequence[str]], items: Mapping[int, GoldItem]
    ) -> RowCounts:
        guesses = self.scoring.all_guesses(items, tags)
        return RowCounts(
            items={item: self.scoring.count(items[item], guesses[item]) for item in items},
            measures=self.measures,
            words=self.scoring.count_words(guesses.values()),
            curves=top_k.curves(list(guesses.values()), MAX_CURVE_K),
        )

    def _count_text_ceiling(self) -> RowCounts:
        rankings = {}
        for item in self._analysed_items():
            texts = item.analysis.title, item.analysis.text
            rankings[item.pk] = references.text_ceiling(self._tallies[item.pk], *texts)
        golds = {item: GoldItem(tally) for item, tally in self._tallies.items()}
        return self._count_tags(rankings, golds)

    def _count_voters(
        self, count: Callable[[Votes, Key, Scoring], Counts], measures: Sequence[str]
    ) -> RowCounts:
        items = {
            item: count(votes, key, self.scoring)
            for item, (votes, key) in self._votes.items()
            if len(votes) > 1
        }
        return RowCounts(items, measures)


def _is_in(gold: Gold, mark: str) -> Q:
    has_mark = Q(gold_entries__marks__contains=mark) if mark else Q()
    return Q(gold_entries__gold=gold) & has_mark
