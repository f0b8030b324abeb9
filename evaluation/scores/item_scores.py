"""Each item's own scores, as percentages. An item lacks the measures that do not apply to it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from corpus.models import Item
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.scopes.base import ITEMS_PER_BATCH
from evaluation.scores.series import Series
from picturable.batches import batched
from picturable.formats.csv_files import csv_lines
from picturable.measures.summaries import unit_scores


def item_scores(scope: ScoreScope, series: Series, measure: str) -> dict[int, float]:
    return {item: scores[measure] for item, scores in _scores(scope, series, [measure]) if scores}


def item_rows(scope: ScoreScope, series: Series) -> Iterator[dict[str, Any]]:
    for batch in batched(_scores(scope, series, scope.measures), ITEMS_PER_BATCH):
        items = Item.objects.filter(pk__in=[item for item, _ in batch])
        external_ids = dict(items.values_list("pk", "external_id"))
        for item, scores in batch:
            yield {"id": external_ids[item], **{name: scores.get(name) for name in scope.measures}}


def item_csv(scope: ScoreScope, series: Series) -> Iterator[str]:
    rows = (list(row.values()) for row in item_rows(scope, series))
    return csv_lines(chain([["id", *scope.measures]], rows))


def _scores(
    scope: ScoreScope, series: Series, measures: Sequence[str]
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yields the items in their order. They are scored in batches, which bounds the memory."""
    counts = scoring.counts_of(scope, series)
    ids = counts[0]["ids"]
    for start in range(0, len(ids), ITEMS_PER_BATCH):
        batch = slice(start, start + ITEMS_PER_BATCH)
        seeds = []
        for of_seed in counts:
            columns = {name: values[batch] for name, values in of_seed["items"].items()}
            fractions = scope.pooled_fractions(columns)
            seeds.append({name: fractions[name] for name in fractions if name in measures})
        # A mode measure has no fraction in a batch whose items have no mode.
        if seeds[0]:
            yield from zip(ids[batch], unit_scores(seeds), strict=True)
