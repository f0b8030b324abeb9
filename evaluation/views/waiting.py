"""The page that waits while a worker computes scores."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluation.scores.jobs import Extra, start_if_slow
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.series import Series


def waiting_page(
    request: HttpRequest,
    scope: ScoreScope,
    rows: Sequence[Series],
    measure: str,
    extra: Extra | None = None,
) -> HttpResponse | None:
    """Returns a waiting page, or None if everything asked for is stored or quick to compute."""
    job = start_if_slow(scope, rows, measure, extra, result_url=request.get_full_path())
    if job is None:
        return None
    return render(request, "evaluation/scoring.html", {"dataset": scope.dataset, "job": job})
