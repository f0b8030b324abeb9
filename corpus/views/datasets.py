from django.contrib import messages
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, check_role, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import attachment, ids_in
from corpus.crawling.jobs import CRAWL
from corpus.datasets import deletion, exclusions, exports, splits, surveys
from corpus.datasets.forms import Filters, SplitForm
from corpus.datasets.languages import set_language
from corpus.datasets.reanalysis import REANALYSIS
from corpus.datasets.surveys import SURVEY, start_survey
from corpus.golds import secrecy
from corpus.ingest.jobs import IMPORT
from corpus.models import Dataset, Gold, Item, LookAlike, Picture, Split
from corpus.pictures import files as picture_files
from picturable.errors import Forbidden
from picturable.measures.votes import Tally
from picturable.text.languages import language_code, names_of, note_on_missing_models

DATASETS_PER_PAGE = 24
PICTURES_PER_PAGE = 48
PICTURE_CACHE_SECONDS = 365 * 24 * 60 * 60


@requires(Role.RESEARCHER)
def dataset_list(request: SignedInRequest) -> HttpResponse:
    page = page_of(request, Dataset.objects.all(), DATASETS_PER_PAGE)
    cards = [
        (dataset, dataset.items.select_related("picture").only("dataset", "picture")[:6])
        for dataset in page
    ]
    newest_gold = Gold.objects.select_related("dataset").first()
    to_compare_on = newest_gold.dataset if newest_gold else next(iter(page), None)
    context = {"page": page, "cards": cards, "to_compare_on": to_compare_on}
    return render(request, "corpus/datasets.html", context)


@requires(Role.RESEARCHER)
def gallery(request: SignedInRequest, name: str) -> HttpResponse:
    dataset, filters = Dataset.named(name), Filters(request.GET)
    items = filters.applied(dataset).select_related("picture", "look_alike").defer("text", "extra")
    matches, languages = dataset.count(items, surveys.version_of(dataset)), dataset.languages
    context = {
        "dataset": dataset,
        "filters": filters,
        "page": page_of(request, items, PICTURES_PER_PAGE, matches),
        "size": dataset.size,
        "excluded_count": dataset.count(
            dataset.all_items.filter(is_excluded=True, is_retired=False)
        ),
        "count_without_split": splits.count_without_split(dataset),
        "last_import": dataset.imports.order_by("pk").last(),
        "last_addition": dataset.imports.filter(added__gt=0).order_by("pk").last(),
        "look_alikes": surveys.near_duplicate_counts(dataset),
        "languages": names_of(languages),
        "language_note": note_on_missing_models(languages),
        "reanalysis": dataset.jobs.active().filter(kind=REANALYSIS.name).first(),
        "is_choosing": request.user.is_admin and "choose" in request.GET,
    }
    return render(request, "corpus/gallery.html", context)


@require_POST
@requires(Role.ADMIN)
def exclude_items(request: SignedInRequest, name: str) -> HttpResponse:
    """Excludes or restores the ticked items, or all the items that match the gallery's filters."""
    dataset = Dataset.named(name)
    items = Filters(request.GET).applied(dataset)
    if "all" not in request.POST:
        items = items.filter(pk__in=ids_in(request.POST.getlist("item")))
    excluded = request.GET.get("show") != "excluded"
    if changed := exclusions.set_excluded(dataset, items, excluded=excluded):
        start_survey(dataset, owner=request.user)
    done = "Excluded" if excluded else "Brought back"
    noun = "picture" if changed == 1 else "pictures"
    messages.success(request, f"{done} {changed:,} {noun}.")
    return redirect(reverse("dataset", args=[name], query=request.GET))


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


@requires(Role.RESEARCHER)
def item_detail(request: SignedInRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("dataset", "picture"), pk=pk)
    is_masked = secrecy.mask(item, request.user)
    usable = item.gold_entries.filter(gold__holds_withdrawn=False)
    entries = [] if is_masked else list(usable.select_related("gold").order_by("gold_id"))
    # Each name shows its newest version, unless an earlier one is the default.
    entries.sort(key=lambda entry: entry.gold_id == item.dataset.default_gold_id)
    shown = {entry.gold.name: (entry.gold, Tally(entry.votes, item.key)) for entry in entries}
    group = LookAlike.objects.filter(item=item).values("group")
    look_alikes = item.dataset.items.filter(look_alike__group__in=group).exclude(pk=pk)
    offset = len(item.text) if item.image_offset is None else item.image_offset
    context = {
        "dataset": item.dataset,
        "item": item,
        "is_masked": is_masked,
        "before": item.text[:offset].strip(),
        "after": item.text[offset:].strip(),
        "golds": shown.values(),
        "look_alikes": look_alikes.select_related("picture")[:6],
        "extra": item.extra.items(),
        "previous": item.dataset.items.filter(position__lt=item.position).only("dataset").last(),
        "next": item.dataset.items.filter(position__gt=item.position).only("dataset").first(),
    }
    return render(request, "corpus/item.html", context)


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
