"""Where a run does well and badly."""

from collections.abc import Sequence

import numpy as np

from evaluation.scores import summaries as scoring
from evaluation.scores.item_scores import item_scores
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from evaluation.scores.tag_errors import TagErrors
from picturable.measures.fractions import Fraction
from tagging.models import Run

LENGTH_GROUPS = 4
MAX_EXTREMES_SHOWN = 4


class Diagnosis(TagErrors):
    by_length: list[tuple[str, int, float]]
    """For each quartile of text length: its range in words, its item count and its score."""
    extremes: tuple[list[tuple[int, float]], list[tuple[int, float]]]
    """The best items and the worst items, each with its score."""


def diagnosis_of(scope: ScoreScope, run: Run) -> Diagnosis:
    stored = scoring.stored_scores(scope).filter(subject=Series.of(run).subject)
    diagnosis: Diagnosis | None = stored.values_list("diagnosis", flat=True).first()
    if diagnosis is None:
        diagnosis = _diagnose(scope, run)
        stored.update(diagnosis=diagnosis)
    return diagnosis


def _diagnose(scope: ScoreScope, run: Run) -> Diagnosis:
    counts = scoring.score_of(scope, run).counts
    texts = scope.items.exclude(analysis=None).values_list("pk", "text")
    lengths = {pk: len(text.split()) for pk, text in texts.iterator()}
    headline = scope.pooled_fractions(counts["items"])[scope.headline]
    scores = item_scores(scope, Series.of(run), scope.item_measure)
    best_first = sorted(scores.items(), key=lambda pair: -pair[1])
    best, others = best_first[:MAX_EXTREMES_SHOWN], best_first[MAX_EXTREMES_SHOWN:]
    return Diagnosis(
        by_length=_by_length(headline, [lengths.get(item, 0) for item in counts["ids"]]),
        extremes=(best, others[::-1][:MAX_EXTREMES_SHOWN]),
        **scope.tag_errors(run),
    )


def _by_length(headline: Fraction, lengths: Sequence[int]) -> list[tuple[str, int, float]]:
    words = np.array(lengths)
    limits = np.quantile(words, np.arange(1, LENGTH_GROUPS) / LENGTH_GROUPS)
    group_of = np.searchsorted(limits, words)
    groups = []
    for group in np.unique(group_of):
        chosen = group_of == group
        part = Fraction(headline.numerators[chosen], headline.denominators[chosen])
        span = f"{words[chosen].min():,}–{words[chosen].max():,}"
        groups.append((span, int(chosen.sum()), part.score))
    return groups
