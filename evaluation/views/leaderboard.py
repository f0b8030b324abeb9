"""The leaderboard's page and files, which an admin can open to everyone."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import SignedInRequest, View, requires
from accounts.models import Role
from common.forms import post_data
from common.web import download, public_address
from corpus.models import Dataset
from evaluation.forms import RulesForm
from evaluation.leaderboard import board as leaderboard
from evaluation.leaderboard import charts, tables
from evaluation.leaderboard.formats import WRITERS
from evaluation.scores.scopes import NothingToScore, find_scope
from evaluation.views.waiting import waiting_page
from picturable import names
from picturable.measures.top_k import Averaging
from tagging.models import Run, Task
from tagging.runs.plan import unavailable

EXTENSIONS = {"csv": "csv", "json": "json", "tex": "latex"}


def public_or_for_researchers(view: View) -> View:
    guarded = requires(Role.RESEARCHER)(view)

    def wrapper(request: HttpRequest, name: str, **kwargs: Any) -> HttpResponseBase:
        is_public = Dataset.objects.filter(name=name, leaderboard_is_public=True).exists()
        return (view if is_public else guarded)(request, name, **kwargs)

    return wrapper


@public_or_for_researchers
def leaderboard_page(request: HttpRequest, name: str) -> HttpResponse:
    dataset, query = Dataset.named(name), request.GET
    task, golds = query.get("task") or Task.TAGGING, list(dataset.golds.all())
    context: dict[str, Any] = {"dataset": dataset, "task": task, "golds": golds}
    if task == Task.TAGGING and not golds:
        return render(request, "evaluation/leaderboard.html", context)
    try:
        scope = find_scope(dataset, task, *map(query.get, ("gold", "split", "averaging", "key")))
    except NothingToScore as cause:
        return render(request, "evaluation/leaderboard.html", context | {"cause": cause})
    runs, sort = scope.newest_runs(), query.get("sort") or scope.headline
    if waiting := waiting_page(request, scope, runs, sort, "references"):
        return waiting
    board = leaderboard.build(scope, sort)
    context |= {"scope": scope, "board": board, "averagings": list(Averaging)}
    context["has_runs"] = Run.objects.finished().filter(dataset=dataset, task=task).exists()
    if board.rows:
        context |= {
            "standings": list(tables.standings(board)),
            "tables": tables.tables(board),
            "unavailable": unavailable(scope.task),
            "grid": tables.grid(board),
            "plots": list(charts.of_leaderboard(board)),
        }
    return render(request, "evaluation/leaderboard.html", context)


@public_or_for_researchers
def leaderboard_file(request: HttpRequest, name: str, extension: str) -> HttpResponseBase:
    if extension not in EXTENSIONS:
        raise names.not_found("format", extension, EXTENSIONS)
    wanted = map(request.GET.get, ("task", "gold", "split", "averaging", "sort", "key"))
    text = WRITERS[EXTENSIONS[extension]](leaderboard.build_all(Dataset.named(name), *wanted))
    return download([text], f"{name}-leaderboard.{extension}")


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
