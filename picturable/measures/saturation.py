"""How a gold changes as annotators are added, which shows how many are worth their pay."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from picturable.measures import agreement
from picturable.measures.agreement import Answer
from picturable.measures.votes import mode_of


class Stage(NamedTuple):
    """The gold of so many annotators. Shares are percentages, and None where they do not apply."""

    annotators: int
    tags: float
    """The mean number of distinct tags of a picture."""
    found: float
    """The share of all the annotators' distinct tags that these found."""
    same_mode: float | None
    """Of the pictures that have a mode with all annotators, the share that have it already."""
    next_agrees: float | None
    """The share of one more annotator's tags that are in the gold already."""
    alpha: float | None


def stages(items: Sequence[Sequence[Answer]]) -> list[Stage]:
    """All items must have the same number of answers.

    Each item's answers are taken in every rotation, so that nobody always comes first.
    """
    orders = [[*answers[n:], *answers[:n]] for answers in items for n in range(len(answers))]
    everyone = [_votes(answers) for answers in orders]
    modes = list(map(mode_of, everyone))
    found = []
    for size in range(1, len(items[0]) + 1):
        golds = [_votes(answers[:size]) for answers in orders]
        found.append(
            Stage(
                annotators=size,
                tags=fmean(map(len, golds)),
                found=100 * sum(map(len, golds)) / max(sum(map(len, everyone)), 1),
                same_mode=_share(
                    [mode_of(gold) == mode for gold, mode in zip(golds, modes, strict=True) if mode]
                ),
                next_agrees=_share(
                    [
                        tag in gold
                        for gold, answers in zip(golds, orders, strict=True)
                        for following in answers[size : size + 1]
                        for tag in following
                    ]
                ),
                alpha=agreement.krippendorff_alpha(answers[:size] for answers in items),
            )
        )
    return found


def _votes(answers: Sequence[Answer]) -> Counter[str]:
    return Counter(tag for answer in answers for tag in answer)


def _share(outcomes: Sequence[bool]) -> float | None:
    return 100 * fmean(outcomes) if outcomes else None
