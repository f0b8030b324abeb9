from django.contrib import messages
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, check_role, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import attachment
from corpus.crawling.jobs import CRAWL
from corpus.datasets import deletion, exports, splits, surveys
from corpus.datasets.forms import SplitForm
from corpus.datasets.languages import set_language
from corpus.datasets.surveys import SURVEY, start_survey
from corpus.golds import secrecy
from corpus.ingest.jobs import IMPORT
from corpus.models import Dataset, Item, Picture, Split
from corpus.pictures import files as picture_files
from picturable.errors import Forbidden
from picturable.text.languages import language_code, names_of

DATASETS_PER_PAGE = 24
PICTURE_CACHE_SECONDS = 365 * 24 * 60 * 60


@requires(Role.RESEARCHER)
def dataset_list(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, Dataset.objects.all(), DATASETS_PER_PAGE)
    cards = [
        (dataset, dataset.items.select_related("picture").only("dataset", "picture")[:6])
        for dataset in page
    ]
    context = {"page": page, "cards": cards}
    return render(request, "corpus/datasets.html", context)


@requires(Role.RESEARCHER)
def statistics(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    form = SplitForm(post_data(request))
    if form.is_bound:
        check_role(request.user, Role.ADMIN)
    if form.is_valid():
        with refusals_shown_on(form):
            seed = form.cleaned_data["seed"]
            job = splits.start_splitting(dataset, form.shares(), seed, owner=request.user)
            return redirect(job.waiting_url)
    figures = surveys.current(dataset)
    sizes = figures["splits"] if figures else {}
    counting_kinds = (SURVEY.name, IMPORT.name, CRAWL.name)
    context = {
        "dataset": dataset,
        "figures": figures,
        "splits": [(split, sizes[split]) for split in (*Split.values, "none") if split in sizes],
        "look_alikes": surveys.near_duplicate_counts(dataset),
        "job": dataset.jobs.active().filter(kind__in=counting_kinds).first(),
        "form": form,
    }
    return render(request, "corpus/statistics.html", context)


@require_POST
@requires(Role.RESEARCHER)
def count_again(request: SignedInRequest, name: str) -> HttpResponse:
    start_survey(Dataset.named(name), owner=request.user)
    return redirect("statistics", name)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def export_dataset(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    dataset = Dataset.named(name)
    if secrecy.applies(dataset, request.user):
        raise Forbidden("The test gold is hidden. The Submit tab has each split's inputs.")
    return attachment(exports.exported_zip(dataset), f"{name}.zip", "application/zip")


@require_POST
@requires(Role.ADMIN)
def item_language(request: SignedInRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(Item, pk=pk)
    code = language_code(request.POST.get("language", "")[:40])
    set_language(item.dataset, Item.objects.filter(pk=pk), code, owner=request.user)
    messages.success(request, f"The item is now read as {names_of([code])}. Runs keep their tags.")
    return redirect(item)


@requires(Role.PARTICIPANT)
@cache_control(private=True, max_age=PICTURE_CACHE_SECONDS, immutable=True)
@lane(Lane.ANNOTATORS)
def picture_file(request: SignedInRequest, digest: str, rendition: str) -> FileResponse:
    picture = get_object_or_404(Picture, pk=digest)
    return FileResponse(picture_files.open_rendition(picture, rendition))


@requires(Role.ADMIN)
def delete_dataset(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    if request.method == "POST":
        return redirect(deletion.start_deletion(dataset, owner=request.user).waiting_url)
    context = {"dataset": dataset, "size": dataset.count(dataset.all_items)}
    return render(request, "corpus/delete.html", context)
