"""All measures of a tagger together. A new family of measures is added here."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

from picturable.measures import best_oot, judged, top_k
from picturable.measures.fractions import Columns, Counts, Fraction, as_columns
from picturable.measures.matching import Guesses, Match
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally

MEASURES = top_k.measures(top_k.CUTOFFS) + best_oot.MEASURES

T = TypeVar("T")


class GoldItem(NamedTuple):
    """All that one item's guesses are scored against."""

    tally: Tally
    in_text: Set[str] | None = None
    """The keys of the gold tags that are in the item's text, if the text is known."""
    judgments: Mapping[str, float] | None = None
    """For each judged key, the share of the judges who marked it right."""


@dataclass(frozen=True)
class Scoring:
    """The choices that decide a tagger's scores, apart from the gold and the key."""

    match: Match = Match.EXACT
    averaging: Averaging = Averaging.POOLED
    cutoffs: tuple[int, ...] = top_k.CUTOFFS

    def including(self, measures: Iterable[str]) -> Self:
        """Adds the K of each of the measures."""
        cutoffs = {*self.cutoffs, *filter(None, map(top_k.cutoff_of, measures))}
        return replace(self, cutoffs=tuple(sorted(cutoffs)))

    @property
    def measures(self) -> list[str]:
        return [
            *top_k.measures(self.cutoffs),
            *best_oot.MEASURES,
            *top_k.recalls_by_place(self.cutoffs),
            *judged.measures(self.cutoffs),
        ]

    def guesses(self, gold: Tally, spellings: Sequence[str]) -> Guesses:
        return Guesses(gold, spellings, self.match, max(*self.cutoffs, best_oot.OOT_GUESSES))

    def all_guesses(
        self, items: Mapping[T, GoldItem], answers: Mapping[T, Sequence[str]]
    ) -> dict[T, Guesses]:
        """An item without an answer has no guesses."""
        return {
            name: self.guesses(item.tally, answers.get(name, ())) for name, item in items.items()
        }

    def count(self, item: GoldItem, guesses: Guesses) -> Counts:
        counts = {
            **best_oot.count(guesses),
            **top_k.count(guesses, self.cutoffs, item.in_text),
        }
        if item.judgments is not None:
            counts |= judged.count(guesses.keys, self.cutoffs, item.judgments)
        return counts

    def word_counts(self) -> top_k.WordCounts | None:
        """Returns empty counts to add pictures to, if top K is averaged by word."""
        return top_k.WordCounts(self.cutoffs) if self.averaging is Averaging.WORD else None

    def count_words(self, items: Iterable[Guesses]) -> Columns | None:
        if not (words := self.word_counts()):
            return None
        for guesses in items:
            words.add(guesses)
        return words.columns()

    def fractions(self, items: Columns, words: Columns | None = None) -> dict[str, Fraction]:
        """Returns every measure that applies to the counts."""
        return {
            **top_k.fractions(words or items, self.averaging, self.cutoffs),
            **best_oot.fractions(items),
            **top_k.fractions_by_place(items, self.cutoffs),
            **judged.fractions(items, self.cutoffs),
        }


def count(gold: Tally, guesses: Sequence[str], scoring: Scoring = Scoring()) -> Counts:
    """Returns one item's counts for the measures that need only its votes."""
    return scoring.count(GoldItem(gold), scoring.guesses(gold, guesses))


def scores(totals: Counts, scoring: Scoring = Scoring()) -> dict[str, float]:
    """Returns each measure as a percentage, from counts summed over the items."""
    fractions = scoring.fractions(as_columns([totals]))
    return {name: fraction.score for name, fraction in fractions.items()}
