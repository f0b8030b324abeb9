"""Scores of runs and of reference rows: computed once from their answers, and then stored."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, TypedDict

import numpy as np
from django.db.models import QuerySet

from corpus.models import Gold
from evaluation.models import Score
from evaluation.scores.scope import Basis
from picturable.measures import counts as measures
from picturable.measures import references, significance
from picturable.measures.counts import Averaging, Counts, Fraction
from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND
from picturable.measures.votes import Votes
from picturable.text.keys import distinct
from tagging.models import Run

LONGEST_CURVE = 20


class Summary(TypedDict):
    totals: dict[str, float]
    scores: dict[str, float]
    intervals: dict[str, list[float]]
    sizes: dict[str, int]
    """For each measure, the pictures that it rests on, or the words if it is averaged by word."""
    curves: dict[str, list[float]]
    """Pooled precision and recall, or illustration's accuracy, for K from 1 up."""
    pool: int | None


def subject_of(run: Run) -> str:
    return f"run {run.pk}"


def summaries(basis: Basis, runs: Sequence[Run]) -> dict[int, Summary]:
    """By run. When all are stored, it takes one query."""
    found = _stored(basis, {subject_of(run): partial(_of_run, basis, run) for run in runs})
    return {run.pk: found[subject_of(run)] for run in runs}


def reference_summaries(basis: Basis) -> dict[str, Summary]:
    """By name, leaving out the rows of people where no item has two voters."""
    if basis.gold is None:
        return {}
    makers: dict[str, Callable[[], Score]] = {}
    if basis.gold.origin != Gold.Origin.CAPTIONS:
        # Choosing the best voter for each count makes no sense of top K, nor do voters of words.
        best, mean = measures.SUBSTITUTION_MEASURES, measures.MEASURES
        if basis.averaging is Averaging.WORD:
            mean = best
        makers[UPPER_BOUND] = partial(_of_people, basis, references.best_annotator, best)
        makers[MEAN_ANNOTATOR] = partial(_of_people, basis, references.mean_annotator, mean)
    makers[TEXT_CEILING] = partial(_of_ceiling, basis)
    found = _stored(basis, makers)
    return {name: found[name] for name in makers if found[name]}


def score_of(basis: Basis, run: Run) -> Score:
    summaries(basis, [run])
    return stored_scores(basis).get(subject=subject_of(run))


def fractions_of(basis: Basis, runs: Sequence[Run], measure: str) -> list[Fraction]:
    summaries(basis, runs)
    stored = stored_scores(basis).filter(subject__in=map(subject_of, runs))
    found = {
        subject: _fractions(basis, counts)[measure]
        for subject, counts in stored.values_list("subject", "counts").iterator()
    }
    return [found[subject_of(run)] for run in runs]


def stored_scores(basis: Basis) -> QuerySet[Score]:
    return Score.objects.filter(dataset=basis.dataset, basis=basis.cache_key)


def _stored(basis: Basis, makers: Mapping[str, Callable[[], Score]]) -> dict[str, Summary]:
    found = dict(stored_scores(basis).filter(subject__in=makers).values_list("subject", "summary"))
    for subject in makers.keys() - found.keys():
        score = makers[subject]()
        score.dataset, score.basis, score.subject = basis.dataset, basis.cache_key, subject
        Score.objects.bulk_create([score], ignore_conflicts=True)
        found[subject] = score.summary
    return found


def _of_run(basis: Basis, run: Run) -> Score:
    """An item that the run lacks counts as not attempted, and costs recall."""
    if basis.gold:
        return _of_tags(basis, basis.tags_of(run))
    answers = run.illustrations.filter(basis.in_split()).values_list("item_id", "rank", "pool")
    ranks = {item: rank for item, rank, _ in answers}
    items = {
        item: measures.count_rank(ranks.get(item), attempted=item in ranks)
        for item in basis.items.values_list("pk", flat=True)
    }
    score = _summed_up(basis, items)
    places = np.array([ranks.get(item) or np.inf for item in items])
    accuracy = [100 * float((places <= k).mean()) for k in range(1, LONGEST_CURVE + 1)]
    pool = max((pool for _, _, pool in answers), default=None)
    score.summary |= {"curves": {"accuracy": accuracy}, "pool": pool}
    return score


def _of_tags(basis: Basis, tags: Mapping[int, Sequence[str]]) -> Score:
    given = {item: distinct(tags.get(item, ()), LONGEST_CURVE) for item in basis.tallies}
    answered = {item: (basis.tallies[item], list(given[item].values())) for item in given}
    words = measures.per_word(answered.values()) if basis.averaging is Averaging.WORD else None
    score = _summed_up(basis, {item: measures.count(*answered[item]) for item in given}, words)

    hits, returned = np.zeros((2, LONGEST_CURVE))
    for item, keys in given.items():
        hits[: len(keys)] += [key in basis.tallies[item].counts for key in keys]
        returned[: len(keys)] += 1
    score.summary["curves"] = {
        "precision": (100 * hits.cumsum() / np.maximum(returned.cumsum(), 1)).tolist(),
        "recall": (100 * hits.cumsum() / max(score.summary["totals"]["gold_tags"], 1)).tolist(),
    }
    return score


def _of_ceiling(basis: Basis) -> Score:
    items = basis.items.exclude(analysis=None).select_related("analysis")
    rankings = {}
    for item in items.iterator():
        texts = item.analysis.title, item.analysis.text
        ranking = references.text_ceiling(basis.tallies[item.pk], *texts)
        rankings[item.pk] = list(distinct(ranking, LONGEST_CURVE).values())
    return _of_tags(basis, rankings)


def _of_people(basis: Basis, count: Callable[[Votes], Counts], wanted: Sequence[str]) -> Score:
    items = {item: count(votes) for item, votes in basis.votes.items() if len(votes) > 1}
    return _summed_up(basis, items, wanted=wanted) if items else Score(summary={}, counts={})


def _summed_up(
    basis: Basis,
    items: Mapping[int, Counts],
    words: measures.Columns | None = None,
    wanted: Sequence[str] = (),
) -> Score:
    counts = {"ids": list(items), "items": measures.as_columns([*items.values()]), "words": words}
    fractions = {
        name: fraction
        for name, fraction in _fractions(basis, counts).items()
        if name in (wanted or basis.measures)
    }
    intervals: dict[str, list[float]] = {}
    # Words and pictures are resampled apart.
    for _, group in groupby(fractions, lambda name: len(fractions[name].numerators)):
        names = list(group)
        bounds = significance.intervals([fractions[name] for name in names])
        intervals.update(zip(names, bounds.tolist(), strict=True))
    summary = Summary(
        totals=dict(measures.add_up(items.values())),
        scores={name: fraction.score for name, fraction in fractions.items()},
        intervals=intervals,
        sizes={name: fraction.size for name, fraction in fractions.items()},
        curves={},
        pool=None,
    )
    return Score(summary=summary, counts=counts)


def _fractions(basis: Basis, counts: Mapping[str, Any]) -> dict[str, Fraction]:
    return measures.fractions(counts["items"], basis.averaging, counts["words"])
