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
from evaluation.scores import comparisons, diagnosis, differences, galleries, item_scores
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
        [summary] = scoring.summaries(scope, [Series.of(run)]).values()
        row = Row(run.label, summary)
        cells = [(name, tables.cell_of(row, name)) for name in scope.main_measures]
        context |= {"scope": scope, "cells": cells, "shows_items": shows_items}
        if shows_items:
            findings = diagnosis.diagnosis_of(scope, run)
            best, worst = findings["extremes"]
            context |= {
                "diagnosis": findings,
                "measure": scope.item_measure,
                "galleries": [
                    ("Best pictures", galleries.cards(scope, [run], best)),
                    ("Worst pictures", galleries.cards(scope, [run], worst)),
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
    if waiting := waiting_page(request, scope, rows, measure, "differences"):
        return waiting
    summaries = scoring.summaries(scope, rows)
    if measure not in summaries[rows[0]]["scores"]:
        raise names.not_found("measure", measure, summaries[rows[0]]["scores"])
    outcome = differences.between(scope, rows, measure)
    label_of = {run: run.label for run in runs}
    if one.label == other.label:
        label_of = {run: f"{run.label} (run {run.pk})" for run in runs}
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
        "wins": outcome.wins,
        "ties": outcome.ties,
        "losses": outcome.losses,
        "test": comparisons.tests_between(scope, rows, measure)[frozenset(rows)],
        "test_name": comparisons.test_name(measure, rows),
    }
    if not scope.hides_items_from(request.user):
        context["galleries"] = [
            (f"Where {label_of[run]} gains most", galleries.cards(scope, runs, gains))
            for run, gains in zip(runs, outcome.gains, strict=True)
        ]
    return render(request, "evaluation/compare.html", context)


@requires(Role.RESEARCHER)
def export_scores(request: SignedInRequest, pk: int) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.finished(), pk=pk)
    scope = require_scope(run, Choices.among(request.GET))
    if scope.hides_items_from(request.user):
        raise Forbidden("The test gold is hidden, and single scores would give it away.")
    score_jobs.wait_if_slow(scope, [Series.of(run)], scope.headline)
    lines = item_scores.item_csv(scope, Series.of(run))
    return download(lines, f"{run.dataset}-{run.label}-scores.csv")


def _scope_for(request: SignedInRequest, run: Run) -> ScoreScope | None:
    return scope_for(run, Choices.among(request.GET))
