"""Best and out-of-ten, with their mode variants (Leong et al., section 4)."""

from collections.abc import Sequence

from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.matching import Guesses
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH, language_code

OOT_GUESSES = 10
MEASURES = [
    f"{prefix}_{name}" for prefix in ("best", "oot") for name in ("p", "r", "mode_p", "mode_r")
]


def best(votes: Votes, guesses: Sequence[str], language: str = ENGLISH) -> float:
    """The share of all votes that went to the first guess."""
    return _count_item(votes, guesses, language)["best"]


def oot(votes: Votes, guesses: Sequence[str], language: str = ENGLISH) -> float:
    """The share of all votes that went to the first ten distinct guesses."""
    return _count_item(votes, guesses, language)["oot"]


def count(guesses: Guesses) -> Counts:
    """The paper averages best over all guesses. A ranked list is judged by its first instead."""
    mode, is_attempted = guesses.gold.mode, bool(guesses.keys)
    return {
        "items": 1,
        "attempted": int(is_attempted),
        "mode_items": int(mode is not None),
        "mode_attempted": int(mode is not None and is_attempted),
        "best": _share(guesses, 1),
        "best_mode": guesses.credit_for(mode, 1),
        "oot": _share(guesses, OOT_GUESSES),
        "oot_mode": guesses.credit_for(mode, OOT_GUESSES),
    }


def fractions(columns: Columns) -> dict[str, Fraction]:
    """Returns the best and oot measures. The mode measures are left out if no item has a mode."""
    measures = {}
    for name in ("best", "oot"):
        measures[f"{name}_p"] = Fraction.of(columns, name, "attempted")
        measures[f"{name}_r"] = Fraction.of(columns, name, "items")
        if any(columns["mode_items"]):
            measures[f"{name}_mode_p"] = Fraction.of(columns, f"{name}_mode", "mode_attempted")
            measures[f"{name}_mode_r"] = Fraction.of(columns, f"{name}_mode", "mode_items")
    return measures


def _count_item(votes: Votes, guesses: Sequence[str], language: str) -> Counts:
    return count(Guesses(Tally(votes, Key(language_code(language))), guesses, most=OOT_GUESSES))


def _share(guesses: Guesses, k: int) -> float:
    votes = guesses.gold.counts
    won = sum(votes[tag] * hit.credit for tag, hit in guesses.hits(k, by_votes=True).items())
    return won / votes.total() if won else 0.0
