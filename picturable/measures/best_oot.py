"""Best and out-of-ten, with their mode variants (Leong et al., section 4)."""

from collections.abc import Sequence

from picturable.measures.fractions import Columns, Counts, Fraction
from picturable.measures.votes import Tally, Votes
from picturable.text.keys import KEY_VERSION, Key
from picturable.text.languages import ENGLISH, language_code

OOT_GUESSES = 10
MEASURES = [
    f"{prefix}_{name}" for prefix in ("best", "oot") for name in ("p", "r", "mode_p", "mode_r")
]


def best(
    votes: Votes, guesses: Sequence[str], language: str = ENGLISH, version: int = KEY_VERSION
) -> float:
    """The share of all votes that went to the guesses, divided by the number of guesses."""
    key = Key(language_code(language), version)
    return _best(Tally(votes, key), list(key.distinct(guesses)))


def oot(
    votes: Votes, guesses: Sequence[str], language: str = ENGLISH, version: int = KEY_VERSION
) -> float:
    """The share of all votes that went to the first ten distinct guesses."""
    key = Key(language_code(language), version)
    return _share(Tally(votes, key), list(key.distinct(guesses, OOT_GUESSES)))


def count(gold: Tally, keys: Sequence[str], best_guesses: int | None) -> Counts:
    mode = gold.mode
    return {
        "items": 1,
        "attempted": int(bool(keys)),
        "mode_items": int(mode is not None),
        "mode_attempted": int(mode is not None and bool(keys)),
        "best": _best(gold, keys[:best_guesses]),
        "best_mode": int(mode in keys[:1]),
        "oot": _share(gold, keys[:OOT_GUESSES]),
        "oot_mode": int(mode in keys[:OOT_GUESSES]),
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


def _best(gold: Tally, keys: Sequence[str]) -> float:
    return _share(gold, keys) / len(keys) if keys else 0.0


def _share(gold: Tally, keys: Sequence[str]) -> float:
    won = sum(gold.counts[key] for key in keys)
    return won / gold.counts.total() if won else 0.0
