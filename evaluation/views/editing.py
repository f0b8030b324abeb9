"""The buttons that rename, remove and choose a run."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import refusals_shown_on
from evaluation import editing
from evaluation.forms import RenameForm
from tagging.models import Run
from tagging.runs.trained_models import set_chosen


@require_POST
@requires(Role.RESEARCHER)
def rename_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    editing.check_may_edit(run, request.user)
    form = RenameForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            editing.rename(run, form.cleaned_data["name"], request.user)
            messages.success(request, f"The row is now called {run.label}.")
            return redirect(run)
    context = {"dataset": run.dataset, "run": run, "form": form, "action": "Rename"}
    return render(request, "tagging/run_form.html", context)


@require_POST
@requires(Role.RESEARCHER)
def remove_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    messages.success(request, editing.remove(run, request.user))
    return redirect("runs", run.dataset.name)


@require_POST
@requires(Role.ADMIN)
def choose_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    messages.success(request, set_chosen(run, is_chosen="undo" not in request.POST))
    return redirect(run)
