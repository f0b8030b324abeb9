"""How one row did, and how two differ."""

from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.lanes import Lane, lane
from common.web import download
from evaluation import editing
from evaluation.leaderboard.board import row_of
from evaluation.scores import comparisons, diagnosis, differences, galleries, item_scores
from evaluation.scores import jobs as score_jobs
from evaluation.scores.scopes import Choices
from evaluation.scores.scopes.fitting import fitting_splits, require_scope, scope_for, why_unscored
from evaluation.scores.series import differing_settings
from evaluation.views.waiting import waiting_page
from picturable import names
from picturable.errors import Forbidden, Refusal
from tagging.models import Run
from tagging.runs.forms import ApplyForm
from tagging.runs.rows import runs_of_row


@requires(Role.RESEARCHER)
def run_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    run, asked = get_object_or_404(Run, pk=pk), Choices.among(request.GET)
    context: dict[str, Any] = {
        "dataset": run.dataset,
        "run": run,
        "may_edit": editing.may_edit(run, request.user),
        "row_size": runs_of_row(run).count(),
        "why_no_row": run.finished_at and why_unscored(run, asked),
    }
    if (
        hasattr(run, "model")
        and not run.illustrates
        and (run.is_chosen or not run.learnt_withdrawn_answers)
    ):
        context["apply_form"] = ApplyForm(run)
    if run.finished_at and (scope := scope_for(run, asked)):
        series, shows_items = scope.series_of(run), not scope.hides_items_from(request.user)
        extra: score_jobs.Extra | None = "diagnosis" if shows_items else None
        if waiting := waiting_page(request, scope, [series], scope.headline, extra):
            return waiting
        row = row_of(scope, series)
        context |= {
            "scope": scope,
            "choices": scope.shown(asked),
            "row": row,
            "figures": [(name, row.figure(name)) for name in scope.main_measures],
            "shows_items": shows_items,
            "splits": fitting_splits(scope, run),
            "rivals": [rival.first for rival in scope.newest_series() if run not in rival.runs],
        }
        if shows_items:
            findings = diagnosis.diagnosis_of(scope, series)
            best, worst = findings["extremes"]
            context |= {
                "diagnosis": findings,
                "decimals": 1 if len(series.runs) > 1 else 0,
                "measure": scope.item_measure,
                "galleries": [
                    ("Best pictures", galleries.cards(scope, [series], best)),
                    ("Worst pictures", galleries.cards(scope, [series], worst)),
                ],
            }
    return render(request, "evaluation/run.html", context)


@requires(Role.RESEARCHER)
def compare(request: SignedInRequest, pk: int, other_pk: int) -> HttpResponse:
    runs = [get_object_or_404(Run.objects.finished(), pk=run_id) for run_id in (pk, other_pk)]
    one, other = runs
    asked = Choices.among(request.GET)
    scope = scope_for(one, asked, other)
    if other in one.seeds or scope is None:
        raise Refusal("Choose two rows that can be scored on the same gold and split.")
    measure, rows = asked.sort or scope.headline, list(map(scope.series_of, runs))
    if measure not in scope.measures:
        raise names.not_found("measure", measure, scope.measures)
    if waiting := waiting_page(request, scope, rows, measure, "differences"):
        return waiting
    figures = [row_of(scope, series).figure(measure) for series in rows]
    if None in figures:
        raise Refusal(f"{runs[figures.index(None)].label} has no {measure} here to compare.")
    outcome = differences.between(scope, rows, measure)
    label_of = {run: run.label for run in runs}
    if one.label == other.label:
        label_of = {run: f"{run.label} (run {run.pk})" for run in runs}
    context = {
        "dataset": one.dataset,
        "scope": scope,
        "choices": scope.shown(asked),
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
        "figures": list(zip(label_of.values(), figures, strict=True)),
        "wins": outcome.wins,
        "ties": outcome.ties,
        "losses": outcome.losses,
        "test": comparisons.tests_between(scope, rows, measure)[frozenset(rows)],
        "test_name": comparisons.test_name(measure, rows),
    }
    if not scope.hides_items_from(request.user):
        context["galleries"] = [
            (f"Where {label_of[run]} gains most", galleries.cards(scope, rows, gains))
            for run, gains in zip(runs, outcome.gains, strict=True)
        ]
    return render(request, "evaluation/compare.html", context)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_scores(request: SignedInRequest, pk: int) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.finished(), pk=pk)
    scope = require_scope(run, Choices.among(request.GET))
    if scope.hides_items_from(request.user):
        raise Forbidden("The test gold is hidden, and single scores would give it away.")
    series = scope.series_of(run)
    score_jobs.wait_if_slow(scope, [series], scope.headline)
    return download(item_scores.item_csv(scope, series), f"{run.dataset}-{run.label}-scores.csv")
