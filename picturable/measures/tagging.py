"""All measures of a tagger together. A new family of measures is added here."""

from collections.abc import Sequence

from picturable.measures import best_oot, top_k
from picturable.measures.fractions import Columns, Counts, Fraction, as_columns
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally

MEASURES = top_k.MEASURES + best_oot.MEASURES


def count(gold: Tally, guesses: Sequence[str], *, best_guesses: int | None = 1) -> Counts:
    """Returns one item's counts for every measure.

    By default, the best measure judges a ranked list by its top tag. With `best_guesses=None` all
    guesses share the credit, as in the paper's example.
    """
    keys = list(gold.key.distinct(guesses))
    return {**best_oot.count(gold, keys, best_guesses), **top_k.count(gold, keys)}


def fractions(
    columns: Columns, averaging: Averaging = Averaging.POOLED, words: Columns | None = None
) -> dict[str, Fraction]:
    """Returns every measure that applies. To average by word, `words` is from `top_k.per_word`."""
    return top_k.fractions(words or columns, averaging) | best_oot.fractions(columns)


def scores(totals: Counts) -> dict[str, float]:
    """Returns each measure as a percentage, from counts summed over the items. Top K is pooled."""
    return {name: fraction.score for name, fraction in fractions(as_columns([totals])).items()}
