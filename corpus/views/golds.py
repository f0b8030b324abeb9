from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import download
from corpus.golds import defaults, secrecy
from corpus.golds.removal import remove_versions
from corpus.golds.versions import tag_file
from corpus.models import Dataset, Gold, JudgmentSet, Version
from picturable.formats.releases.study import method_in, paragraph
from picturable.measures.votes import Tally

ENTRIES_PER_PAGE = 24


@requires(Role.RESEARCHER)
def gold_list(request: SignedInRequest, name: str) -> HttpResponse:
    return render(request, "corpus/golds.html", {"dataset": Dataset.named(name)})


@requires(Role.RESEARCHER)
def gold_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    dataset = gold.dataset
    if gold.holds_withdrawn:
        return render(request, "corpus/gold.html", {"dataset": dataset, "gold": gold})
    entries = dataset.in_order(gold.entries.select_related("item__picture"))
    shown = entries.filter(secrecy.shown(dataset, request.user))
    page = page_of(request, shown, ENTRIES_PER_PAGE, dataset.count(shown))
    method, is_model_labelled = method_in(gold.protocol), gold.origin == Gold.Origin.MODEL
    context = {
        "dataset": dataset,
        "gold": gold,
        "paragraph": method and paragraph(method, is_model_labelled=is_model_labelled),
        "synonyms": not secrecy.applies(dataset, request.user) and gold.protocol.get("synonyms"),
        "hidden_count": dataset.count(entries) - page.paginator.count,
        "page": page,
        "rows": [(entry.item, Tally(entry.votes, entry.item.key)) for entry in page],
    }
    return render(request, "corpus/gold.html", context)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_gold(request: SignedInRequest, pk: int, extension: str) -> StreamingHttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    lines = tag_file(gold, extension, secrecy.shown(gold.dataset, request.user))
    return download(lines, f"{gold.name}-{gold.version}.{extension}")


@require_POST
@requires(Role.ADMIN)
def make_default(request: SignedInRequest, pk: int) -> HttpResponse:
    gold = get_object_or_404(Gold, pk=pk)
    defaults.set_default_gold(gold)
    messages.success(request, f"{gold} is the default gold of {gold.dataset}.")
    return redirect("golds", gold.dataset.name)


@require_POST
@requires(Role.ADMIN)
def choose_judgments(request: SignedInRequest, pk: int) -> HttpResponse:
    judgments = get_object_or_404(JudgmentSet, pk=pk)
    if "stop" in request.POST:
        JudgmentSet.objects.filter(pk=pk).update(is_chosen=False)
        messages.success(request, f"{judgments} no longer counts in judged precision.")
    else:
        defaults.choose_judgments(judgments)
        messages.success(request, f"{judgments} counts in judged precision.")
    return redirect(judgments)


@require_POST
@requires(Role.ADMIN)
def remove(request: SignedInRequest, pk: int, model: type[Version]) -> HttpResponse:
    version = get_object_or_404(model, pk=pk)
    remove_versions(version.dataset, [version])
    messages.success(request, f"Removed {version}.")
    return redirect("golds", version.dataset.name)
