"""Where a run does well and badly."""

from collections.abc import Sequence

import numpy as np

from evaluation.models import Score
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from evaluation.scores.tag_errors import TagErrors
from picturable.measures.fractions import Fraction
from picturable.measures.summaries import unit_scores
from tagging.models import Run

LENGTH_GROUPS = 4


class Diagnosis(TagErrors):
    by_length: list[tuple[str, int, float]]
    """For each quartile of text length: its range in words, its item count and its score."""


def diagnosis_of(scope: ScoreScope, score: Score, run: Run) -> Diagnosis:
    if score.diagnosis is None:
        score.diagnosis = _diagnose(scope, score, run)
        score.save(update_fields=["diagnosis"])
    diagnosis: Diagnosis = score.diagnosis
    return diagnosis


def item_scores(scope: ScoreScope, series: Series, measure: str) -> dict[int, float]:
    """Returns each item's own score as a percentage, for the items that the measure applies to."""
    return {
        item: own[measure] for item, own in scores_by_item(scope, series).items() if measure in own
    }


def scores_by_item(scope: ScoreScope, series: Series) -> dict[int, dict[str, float]]:
    counts = [scoring.score_of(scope, run).counts for run in series.runs]
    seeds = [scope.pooled_fractions(of_seed["items"]) for of_seed in counts]
    return dict(zip(counts[0]["ids"], unit_scores(seeds), strict=True))


def _diagnose(scope: ScoreScope, score: Score, run: Run) -> Diagnosis:
    texts = scope.items.exclude(analysis=None).values_list("pk", "text")
    lengths = {pk: len(text.split()) for pk, text in texts.iterator()}
    headline = scope.pooled_fractions(score.counts["items"])[scope.headline]
    by_length = _by_length(headline, [lengths.get(item, 0) for item in score.counts["ids"]])
    return Diagnosis(by_length=by_length, **scope.tag_errors(run))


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
