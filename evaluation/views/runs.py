"""How one run did, and how two differ."""

from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.web import download
from corpus.models import Dataset
from evaluation import editing
from evaluation.leaderboard import tables
from evaluation.leaderboard.board import Row
from evaluation.scores import comparisons, diagnosis, exports, galleries
from evaluation.scores import jobs as score_jobs
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import Choices, ScoreScope
from evaluation.scores.scopes.fitting import (
    fitting_splits,
    require_scope,
    scope_for,
    series_of,
    why_unscored,
)
from evaluation.scores.series import Series, differing_settings
from evaluation.views.waiting import waiting_page
from picturable import names
from picturable.errors import Forbidden, Refusal
from tagging.models import Run

MAX_EXTREMES_SHOWN = 4
MAX_DIFFERENCES_SHOWN = 6
TIE_TOLERANCE = 1e-9


@requires(Role.RESEARCHER)
def run_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    context: dict[str, Any] = {
        "dataset": run.dataset,
        "run": run,
        "may_edit": editing.may_edit(run, request.user),
        "why_no_row": run.finished_at and why_unscored(run, Choices.among(request.GET)),
    }
    if editing.can_be_chosen(run):
        context["can_be_chosen"] = True
        context["other_datasets"] = Dataset.objects.exclude(pk=run.dataset_id)
    if run.finished_at and (scope := _scope_for(request, run)):
        shows_items = not scope.hides_items_from(request.user)
        extra: score_jobs.Extra | None = "diagnosis" if shows_items else None
        if waiting := waiting_page(request, scope, [Series.of(run)], scope.headline, extra):
            return waiting
        score = scoring.score_of(scope, run)
        row = Row(run.label, score.summary)
        cells = [(name, tables.cell_of(row, name)) for name in scope.main_measures]
        context |= {"scope": scope, "cells": cells, "shows_items": shows_items}
        if shows_items:
            scores = diagnosis.item_scores(scope, Series.of(run), scope.item_measure)
            order = sorted(scores, key=scores.__getitem__, reverse=True)
            best, worst = (
                order[:MAX_EXTREMES_SHOWN],
                order[MAX_EXTREMES_SHOWN:][::-1][:MAX_EXTREMES_SHOWN],
            )
            context |= {
                "diagnosis": diagnosis.diagnosis_of(scope, score, run),
                "measure": scope.item_measure,
                "galleries": [
                    ("Best pictures", galleries.cards(scope, best, [(run, scores)])),
                    ("Worst pictures", galleries.cards(scope, worst, [(run, scores)])),
                ],
            }
        context["splits"] = fitting_splits(scope, run)
        context["rivals"] = [one.first for one in scope.newest_series() if run not in one.runs]
    return render(request, "evaluation/run.html", context)


@requires(Role.RESEARCHER)
def compare(request: SignedInRequest, pk: int, other_pk: int) -> HttpResponse:
    runs = [get_object_or_404(Run.objects.finished(), pk=run_id) for run_id in (pk, other_pk)]
    one, other = runs
    scope = _scope_for(request, one)
    if one == other or scope is None or scope.split not in fitting_splits(scope, other):
        raise Refusal("Choose two runs that can be scored on the same gold and split.")
    measure = request.GET.get("sort") or scope.headline
    rows = list(map(Series.of if one.series == other.series else series_of, runs))
    if waiting := waiting_page(request, scope, rows, measure):
        return waiting
    summaries = scoring.summaries(scope, rows)
    if measure not in summaries[rows[0]]["scores"]:
        raise names.not_found("measure", measure, summaries[rows[0]]["scores"])
    first, second = (diagnosis.item_scores(scope, series, measure) for series in rows)
    label_of = {run: run.label for run in runs}
    if one.label == other.label:
        label_of = {run: f"{run.label} (run {run.pk})" for run in runs}
    gaps = {item: first.get(item, 0) - second.get(item, 0) for item in first | second}
    wins = sorted(
        (item for item in gaps if gaps[item] > TIE_TOLERANCE), key=lambda item: -gaps[item]
    )
    losses = sorted((item for item in gaps if gaps[item] < -TIE_TOLERANCE), key=gaps.__getitem__)
    context = {
        "dataset": one.dataset,
        "scope": scope,
        "splits": fitting_splits(scope, *runs),
        "one": one,
        "other": other,
        "labels": list(label_of.values()),
        "settings": [
            (label_of[run], settings)
            for run, settings in differing_settings(runs).items()
            if settings
        ],
        "measure": measure,
        "cells": [
            (label_of[run], tables.cell_of(Row(run.label, summaries[series]), measure))
            for run, series in zip(runs, rows, strict=True)
        ],
        "wins": len(wins),
        "ties": len(gaps) - len(wins) - len(losses),
        "losses": len(losses),
        "test": comparisons.tests_between(scope, rows, measure)[frozenset(rows)],
        "test_name": comparisons.test_name(measure, rows),
    }
    if not scope.hides_items_from(request.user):
        both = [(one, first), (other, second)]
        context["galleries"] = [
            (
                f"Where {label_of[run]} gains most",
                galleries.cards(scope, ids[:MAX_DIFFERENCES_SHOWN], both),
            )
            for run, ids in [(one, wins), (other, losses)]
        ]
    return render(request, "evaluation/compare.html", context)


@requires(Role.RESEARCHER)
def export_scores(request: SignedInRequest, pk: int) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.finished(), pk=pk)
    scope = require_scope(run, Choices.among(request.GET))
    if scope.hides_items_from(request.user):
        raise Forbidden("The test gold is hidden, and single scores would give it away.")
    lines = exports.item_csv(scope, Series.of(run))
    return download(lines, f"{run.dataset}-{run.label}-scores.csv")


def _scope_for(request: SignedInRequest, run: Run) -> ScoreScope | None:
    return scope_for(run, Choices.among(request.GET))
