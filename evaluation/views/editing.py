"""The buttons that rename, remove and choose a run."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from evaluation import editing
from tagging.models import Run
from tagging.runs.trained_models import set_chosen


@require_POST
@requires(Role.RESEARCHER)
def rename_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    editing.rename(run, request.POST.get("name", "").strip(), request.user)
    messages.success(request, f"It is now called {run.label}.")
    return redirect(run)


@require_POST
@requires(Role.RESEARCHER)
def remove_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    editing.remove(run, request.user)
    messages.success(request, f"Removed {run.label}.")
    return redirect("runs", run.dataset.name)


@require_POST
@requires(Role.RESEARCHER)
def choose_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    messages.success(request, set_chosen(run, is_chosen="undo" not in request.POST))
    return redirect(run)
