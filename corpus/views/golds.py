from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.paging import page_of
from common.web import download
from corpus.golds import secrecy
from corpus.golds.versions import tag_file
from corpus.models import Dataset, Gold
from picturable.measures.votes import Tally

ENTRIES_PER_PAGE = 24


@requires(Role.RESEARCHER)
def gold_list(request: SignedInRequest, name: str) -> HttpResponse:
    return render(request, "corpus/golds.html", {"dataset": Dataset.named(name)})


@requires(Role.RESEARCHER)
def gold_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    dataset = gold.dataset
    entries = dataset.in_order(gold.entries.select_related("item__picture"))
    shown = entries.filter(secrecy.shown(dataset, request.user))
    page = page_of(request, shown, ENTRIES_PER_PAGE, dataset.count(shown))
    context = {
        "dataset": dataset,
        "gold": gold,
        "hidden_count": dataset.count(entries) - page.paginator.count,
        "page": page,
        "rows": [(entry.item, Tally(entry.votes, entry.item.key)) for entry in page],
    }
    return render(request, "corpus/gold.html", context)


@requires(Role.RESEARCHER)
def export_gold(request: SignedInRequest, pk: int, extension: str) -> StreamingHttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    lines = tag_file(gold, extension, secrecy.shown(gold.dataset, request.user))
    return download(lines, f"{gold.name}-{gold.version}.{extension}")
