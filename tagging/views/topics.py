"""The pages for browsing a run's topics."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.paging import page_of
from tagging import topics
from tagging.models import Run, Topic


@requires(Role.RESEARCHER)
def topic_list(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    matching = topics.largest_first(run, request.GET.get("q", ""))
    page = page_of(request, matching, 24)
    context = {"dataset": run.dataset, "run": run, "page": page}
    return render(request, "tagging/topics.html", context | {"cards": topics.with_pictures(page)})


@requires(Role.RESEARCHER)
def topic_detail(request: SignedInRequest, pk: int, number: int) -> HttpResponse:
    topic = get_object_or_404(Topic, run=pk, number=number)
    shares = topic.shares.select_related("item__picture").order_by("-share", "item_id")
    context = {
        "dataset": topic.run.dataset,
        "run": topic.run,
        "topic": topic,
        "words": [(spelling, 100 * probability) for spelling, probability in topic.words],
        "page": page_of(request, shares, 24),
    }
    return render(request, "tagging/topic.html", context)
