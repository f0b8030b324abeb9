"""How one run did, and how two differ."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from corpus.models import Dataset
from evaluation.leaderboard import tables
from evaluation.leaderboard.board import Row
from evaluation.scores import comparisons, diagnosis, galleries
from evaluation.scores import jobs as score_jobs
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope
from evaluation.scores.scopes.fitting import fitting_splits, scope_for
from evaluation.views.waiting import waiting_page
from picturable import names
from picturable.errors import Refusal
from tagging.models import Run

MAX_EXTREMES_SHOWN = 4
MAX_DIFFERENCES_SHOWN = 6
TIE_TOLERANCE = 1e-9


@requires(Role.RESEARCHER)
def run_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    context: dict[str, Any] = {"dataset": run.dataset, "run": run}
    if run.finished_at and run.training in Run.LEARNT_HERE and not run.illustrates:
        context["other_datasets"] = Dataset.objects.exclude(pk=run.dataset_id)
    if run.finished_at and (scope := _scope_for(request, run)):
        shows_items = not scope.hides_items_from(request.user)
        extra: score_jobs.Extra | None = "diagnosis" if shows_items else None
        if waiting := waiting_page(request, scope, [run], scope.headline, extra):
            return waiting
        score = scoring.score_of(scope, run)
        row = Row(run.system, score.summary, run)
        cells = [(name, tables.cell_of(row, name)) for name in scope.main_measures]
        context |= {"scope": scope, "cells": cells}
        if shows_items:
            scores = diagnosis.item_scores(scope, run, scope.item_measure)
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
        context["rivals"] = [rival for rival in scope.newest_runs() if rival != run]
    return render(request, "evaluation/run.html", context)


@requires(Role.RESEARCHER)
def compare(request: SignedInRequest, pk: int, other_pk: int) -> HttpResponse:
    runs = [get_object_or_404(Run.objects.finished(), pk=run_id) for run_id in (pk, other_pk)]
    one, other = runs
    scope = _scope_for(request, one)
    if one == other or scope is None or scope.split not in fitting_splits(scope, other):
        raise Refusal("Choose two runs that can be scored on the same gold and split.")
    measure = request.GET.get("sort") or scope.headline
    if waiting := waiting_page(request, scope, runs, measure):
        return waiting
    summaries = scoring.summaries(scope, runs)
    if measure not in summaries[one.pk]["scores"]:
        raise names.not_found("measure", measure, summaries[one.pk]["scores"])
    first, second = (diagnosis.item_scores(scope, run, measure) for run in runs)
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
        "measure": measure,
        "cells": [
            (run.system, tables.cell_of(Row(run.system, summaries[run.pk]), measure))
            for run in runs
        ],
        "wins": len(wins),
        "ties": len(gaps) - len(wins) - len(losses),
        "losses": len(losses),
        "test": comparisons.tests_between(scope, runs, measure)[frozenset({pk, other_pk})],
        "test_name": comparisons.test_name(measure, len(runs)),
    }
    if not scope.hides_items_from(request.user):
        both = [(one, first), (other, second)]
        context["galleries"] = [
            (
                f"Where {run.system} gains most",
                galleries.cards(scope, ids[:MAX_DIFFERENCES_SHOWN], both),
            )
            for run, ids in [(one, wins), (other, losses)]
        ]
    return render(request, "evaluation/compare.html", context)


def _scope_for(request: SignedInRequest, run: Run) -> ScoreScope | None:
    return scope_for(run, *map(request.GET.get, ("gold", "split", "averaging", "key")))
