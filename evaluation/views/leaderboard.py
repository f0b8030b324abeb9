"""The leaderboard's page and files, which an admin can open to everyone."""

from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import SignedInRequest, View, requires
from accounts.models import Role, User
from common.forms import post_data
from common.lanes import Lane, lane
from common.web import download, public_address
from corpus.golds import secrecy
from corpus.golds.versions import usable_golds
from corpus.models import HAS_NO_TEXT, Dataset
from evaluation.forms import RulesForm
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard import charts, tables
from evaluation.leaderboard.finding import finding_of
from evaluation.leaderboard.formats import WRITERS
from evaluation.scores import galleries
from evaluation.scores.scopes import Choices, EmptySplit, NothingToScore, ScoreScope, find_scope
from evaluation.views.waiting import waiting_page
from picturable import names
from picturable.errors import Forbidden
from picturable.measures.summaries import FEW_UNITS
from picturable.measures.top_k import CUTOFFS, Averaging, cutoff_of
from picturable.systems.auto.vision import AutoVision
from picturable.systems.catalogue import FIRST_TO_COMPARE
from tagging.models import Run, Task
from tagging.runs.jobs import RUN
from tagging.runs.plan import unavailable

EXTENSIONS = {"csv": "csv", "json": "json", "tex": "latex"}
MAX_ABSENT_SHOWN = 50
LEADERS_SHOWN = 2


def public_or_for_researchers(view: View) -> View:
    guarded = requires(Role.RESEARCHER)(view)

    @wraps(view)
    def wrapper(request: HttpRequest, name: str, **kwargs: Any) -> HttpResponseBase:
        is_public = Dataset.objects.filter(name=name, leaderboard_is_public=True).exists()
        return (view if is_public else guarded)(request, name, **kwargs)

    return wrapper


def _is_researcher(request: HttpRequest) -> bool:
    return isinstance(request.user, User) and request.user.is_researcher


def _asked_for(request: HttpRequest) -> Choices:
    """Each new K or set of rows costs work and is stored, so a visitor cannot ask for one."""
    choices = Choices.among(request.GET)
    is_other_k = choices.k or cutoff_of(choices.sort or "") not in (None, *CUTOFFS)
    if (is_other_k or choices.rows or choices.judged) and not _is_researcher(request):
        raise Forbidden("Only researchers can choose the rows, the judgments or another K.")
    return choices


def _first_to_compare(scope: ScoreScope) -> list[str]:
    """Only a system that looks can tag a picture that has no text."""
    needs_sight = not AutoVision.missing_extra() and scope.items.filter(HAS_NO_TEXT).exists()
    return [AutoVision.name, *FIRST_TO_COMPARE] if needs_sight else FIRST_TO_COMPARE


@public_or_for_researchers
def leaderboard_page(request: HttpRequest, name: str) -> HttpResponse:
    """A link changes one choice and keeps the rest, so the page says which no longer apply."""
    dataset, asked = Dataset.named(name), _asked_for(request)
    task = asked.task or Task.TAGGING
    context: dict[str, Any] = {"dataset": dataset, "task": task, "golds": usable_golds(dataset)}
    if "wait" in request.GET and _is_researcher(request):
        if job := dataset.jobs.active().filter(kind=RUN.name).first():
            return render(request, "evaluation/running.html", context | {"job": job})
        return redirect(f"{request.path}?{asked.query}")
    if task == Task.TAGGING and not (asked.gold or dataset.default_gold_id):
        return render(request, "evaluation/leaderboard.html", context)
    try:
        scope = find_scope(dataset, asked)
    except EmptySplit:
        scope = find_scope(dataset, asked._replace(split=None))
        context["empty_split"] = asked.split
    except NothingToScore as cause:
        return render(request, "evaluation/leaderboard.html", context | {"cause": cause})
    labels = sorted(series.first.label for series in scope.newest_series())
    choices = scope.shown(asked)._replace(rows=[row for row in asked.rows if row in labels])
    sort = choices.sort or scope.headline
    rows = leaderboard.chosen_series(scope, choices.rows)
    if waiting := waiting_page(request, scope, rows, sort, "references"):
        return waiting
    board = leaderboard.build(scope, sort, choices.rows)
    is_hidden = dataset.hides_test and scope.split not in secrecy.OPEN_SPLITS
    context |= {
        "scope": scope,
        "choices": choices,
        "has_addresses": not dataset.items.filter(picture_url="").exists(),
        "release_choices": choices._replace(split=None, rows=()) if is_hidden else choices,
        "board": board,
        "averagings": list(Averaging),
        "names": labels,
        "unranked": [row for row in asked.rows if row not in labels],
        "absent": scope.runs_without_a_row()[:MAX_ABSENT_SHOWN],
        "few": FEW_UNITS,
    }
    context["has_runs"] = Run.objects.finished().filter(dataset=dataset, task=task).exists()
    if not board.rows:
        context["first_systems"] = _first_to_compare(scope)
    else:
        context |= {
            "standings": list(tables.standings(board)),
            "finding": finding_of(board),
            "tables": tables.tables(board),
            "unavailable": unavailable(scope.task),
            "grid": tables.grid(board),
            "plots": list(charts.of_leaderboard(board)),
        }
        if _is_researcher(request) and not scope.hides_items_from(cast(User, request.user)):
            leaders = [row.series for row in board.ranked[:LEADERS_SHOWN] if row.series]
            context["examples"] = galleries.examples(scope, leaders)
    return render(request, "evaluation/leaderboard.html", context)


@public_or_for_researchers
@lane(Lane.FILES)
def leaderboard_file(request: HttpRequest, name: str, extension: str) -> HttpResponseBase:
    if extension not in EXTENSIONS:
        raise names.not_found("format", extension, EXTENSIONS)
    choices = _asked_for(request)
    boards = leaderboard.build_all(Dataset.named(name), choices, leaderboard.build_by_worker)
    return download([WRITERS[EXTENSIONS[extension]](boards)], f"{name}-leaderboard.{extension}")


@requires(Role.ADMIN)
def rules(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = RulesForm(post_data(request), instance=dataset)
    if form.is_valid():
        dataset.save(update_fields=form.changed_data)
        messages.success(request, "The rules are saved.")
        return redirect("leaderboard", name)
    address = public_address(request, reverse("leaderboard", args=[name]))
    context = {"dataset": dataset, "form": form, "address": address}
    return render(request, "evaluation/rules.html", context)
