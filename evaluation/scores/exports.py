"""A run's score on each item, as a file."""

from collections.abc import Iterator
from typing import Any

from evaluation.scores import diagnosis
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series
from picturable.formats.csv_files import csv_lines


def item_rows(scope: ScoreScope, series: Series) -> Iterator[dict[str, Any]]:
    """A measure that does not apply to an item is None."""
    scores = diagnosis.scores_by_item(scope, series)
    for pk, external_id in scope.items.values_list("pk", "external_id"):
        yield {"id": external_id, **{name: scores[pk].get(name) for name in scope.measures}}


def item_csv(scope: ScoreScope, series: Series) -> Iterator[str]:
    rows = [list(row.values()) for row in item_rows(scope, series)]
    return csv_lines([["id", *scope.measures], *rows])
