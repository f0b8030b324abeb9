from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from corpus.models import Dataset, Split
from evaluation.forms import TuningForm
from evaluation.models import Search
from evaluation.tuning import search as tuning
from evaluation.tuning.charts import trial_charts
from picturable.systems.catalogue import catalogue, find_system
from picturable.systems.feng_lapata.mixlda import MixLda


@requires(Role.RESEARCHER)
def tuning_page(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    system = find_system(request.GET.get("system") or MixLda.name)
    form = TuningForm(dataset, system, post_data(request))
    if form.is_valid():
        with refusals_shown_on(form):
            job = tuning.start_search(
                dataset, system.name, form.gold(), form.grid(), owner=request.user
            )
            return redirect(job.result_url)
    searches = Search.objects.filter(run__dataset=dataset).select_related("run__job")
    context = {
        "dataset": dataset,
        # The template gets the name, because it would try to call the class.
        "system": system.name,
        "form": form,
        "systems": [
            tunable.name for tunable in catalogue().values() if TuningForm.parameters_of(tunable)
        ],
        "has_dev": dataset.items.filter(split=Split.DEV).exists(),
        "searches": searches.order_by("-pk")[:20],
    }
    return render(request, "evaluation/tuning.html", context)


@requires(Role.RESEARCHER)
def search_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    search = get_object_or_404(Search, run=pk)
    trials = list(search.trials.all())
    context = {
        "dataset": search.run.dataset,
        "run": search.run,
        "search": search,
        "trials": sorted(trials, key=lambda trial: (trial.score is None, -(trial.score or 0))),
        "best": tuning.best_trial(search),
        "plots": list(trial_charts(trials, search.measure)),
    }
    return render(request, "evaluation/search.html", context)
