"""Where a row does well and badly."""

from collections.abc import Sequence

import numpy as np

from evaluation.scores import summaries as scoring
from evaluation.scores.item_scores import item_scores
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from evaluation.scores.tag_errors import TagErrors
from picturable.measures.fractions import Fraction

LENGTH_GROUPS = 4
MAX_EXTREMES_SHOWN = 4


class Diagnosis(TagErrors):
    by_length: list[tuple[str, int, float]]
    """For each quartile of text length: its range in words, its item count and its score."""
    extremes: tuple[list[tuple[int, float]], list[tuple[int, float]]]
    """The best items and the worst items, each with its score."""


def diagnosis_of(scope: ScoreScope, series: Series) -> Diagnosis:
    stored = scoring.stored_scores(scope).filter(subject=series.subject)
    # Scopes with different headlines can share their scores, but not their best and worst items.
    by_headline: dict[str, Diagnosis] = stored.values_list("diagnosis", flat=True).first() or {}
    if scope.headline not in by_headline:
        scoring.summaries(scope, [series])
        by_headline[scope.headline] = _diagnose(scope, series)
        stored.update(diagnosis=by_headline)
    return by_headline[scope.headline]


def _diagnose(scope: ScoreScope, series: Series) -> Diagnosis:
    seeds = scoring.counts_of(scope, series)
    texts = scope.items.exclude(analysis=None).values_list("pk", "text")
    lengths = {pk: len(text.split()) for pk, text in texts.iterator()}
    headlines = [scope.pooled_fractions(seed["items"])[scope.headline] for seed in seeds]
    scores = item_scores(scope, series, scope.item_measure)
    best_first = sorted(scores.items(), key=lambda pair: -pair[1])
    best, others = best_first[:MAX_EXTREMES_SHOWN], best_first[MAX_EXTREMES_SHOWN:]
    return Diagnosis(
        by_length=_by_length(headlines, [lengths.get(item, 0) for item in seeds[0]["ids"]]),
        extremes=(best, others[::-1][:MAX_EXTREMES_SHOWN]),
        **scope.tag_errors(series),
    )


def _by_length(seeds: Sequence[Fraction], lengths: Sequence[int]) -> list[tuple[str, int, float]]:
    words = np.array(lengths)
    limits = np.quantile(words, np.arange(1, LENGTH_GROUPS) / LENGTH_GROUPS)
    group_of = np.searchsorted(limits, words)
    groups = []
    for group in np.unique(group_of):
        chosen = group_of == group
        parts = [Fraction(seed.numerators[chosen], seed.denominators[chosen]) for seed in seeds]
        span = f"{words[chosen].min():,}–{words[chosen].max():,}"
        groups.append((span, int(chosen.sum()), Fraction.mean_of(parts).score))
    return groups
