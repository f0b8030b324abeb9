"""Filling a dataset: uploads with their previews, crawls, and their reports."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, starmap
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from accounts import contact
from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.forms import post_data, refusals_shown_on
from common.labels import with_label
from common.lanes import Lane, lane
from common.paging import page_of
from common.reports import faults_of
from common.uploads import MAX_UPLOAD_BYTES
from common.web import download
from corpus.crawling.jobs import search_plan, start_crawl
from corpus.datasets import surveys
from corpus.forms import CrawlForm, ImportForm, PreviewForm
from corpus.golds import secrecy
from corpus.ingest import previews
from corpus.ingest.jobs import import_stored
from corpus.ingest.undo import undo_import
from corpus.models import Dataset, Import, Upload
from picturable.errors import Forbidden, NotFound, Refusal, Rejection
from picturable.formats.csv_files import csv_lines
from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.records import IMPORT_FIELDS, columns_for

WIKIPEDIA_DATASET = "wikipedia"
FAULTS_PER_PAGE = IMPORTS_PER_PAGE = 50


@requires(Role.ADMIN)
@lane(post=Lane.FILES, file_bytes=MAX_UPLOAD_BYTES)
def import_dataset(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(post_data(request), request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        with refusals_shown_on(form, "file"):
            upload = previews.hold(form.cleaned_data["file"])
            stem = slugify(upload.name.partition(".")[0], allow_unicode=True)[:64]
            name = form.cleaned_data["dataset"] or stem
            return redirect(reverse("preview", args=[upload.pk], query={"dataset": name}))
    return render(request, "corpus/import.html", {"form": form})


@requires(Role.ADMIN)
@lane(Lane.MODELS)
def preview(request: SignedInRequest, pk: int) -> HttpResponse:
    upload = Upload.objects.filter(pk=pk).first()
    if upload is None:
        raise NotFound("This upload has been imported, or is over a day old.")
    data = (post_data(request) or request.GET).dict()
    last = previews.last_import_of(str(data.get("dataset", "")))
    if last and "encoding" not in data and not request.POST:
        data = previews.suggested_settings(upload, last) | data
    form = PreviewForm(data)
    form.is_valid()
    upload_preview = heading = None
    try:
        options, name = form.options(), form.cleaned_data.get("dataset", "")
        # The columns are read with no mapping, so that they do not depend on the choices made.
        start = previews.read_start(upload, replace(options, mapping={}))
        heading, wants_start = start.heading, "start" in request.POST
        if not wants_start and not form.has_mapping_for(start.columns):
            mapping = dict.fromkeys(IMPORT_FIELDS, "") | previews.suggested_mapping(start, last)
            options = replace(options, mapping=mapping)
        form.offer(start.columns, columns_for(start.columns, options.mapping))
        upload_preview = previews.preview(upload, options, name)
        if wants_start and upload_preview.repeats and not options.allow_repeats:
            raise Refusal("Nothing was imported, as these items would be there twice.")
        if wants_start and form.is_valid():
            return _start_import(request, upload, name, options)
    except Refusal as refusal:
        # A change of any field redraws only the rows, so an error at its field would go stale.
        form.add_error(None, with_label(str(refusal), refusal.field))
    context = {"upload": upload, "form": form, "preview": upload_preview, "heading": heading}
    return render(request, "corpus/preview.html", context)


@transaction.atomic
def _start_import(
    request: SignedInRequest, upload: Upload, name: str, options: Options
) -> HttpResponse:
    # If two tabs show the same preview, only the first finds the upload and imports it.
    if Upload.objects.filter(pk=upload.pk).delete()[0]:
        import_stored(upload.location, upload.name, name, options, owner=request.user)
    return redirect("dataset", name)


@requires(Role.ADMIN)
def crawl(request: SignedInRequest) -> HttpResponse:
    form = CrawlForm(post_data(request), initial=request.GET.dict())
    if form.is_valid():
        with refusals_shown_on(form):
            name = form.cleaned_data["dataset"]
            contact.remember(form.cleaned_data["contact"])
            start_crawl(name, form.plan(), form.options(), **form.lists(), owner=request.user)
            return redirect("dataset", name)
    return render(
        request, "corpus/crawl.html", {"form": form, "has_contact": bool(contact.current())}
    )


@require_POST
@requires(Role.ADMIN)
def crawl_wikipedia(request: SignedInRequest) -> HttpResponse:
    plan = search_plan("mediawiki", None)
    if contact.is_lacking_for(plan.search_address):
        messages.info(request, "Wikipedia wants to know who crawls it. Give a contact, and start.")
        return redirect(reverse("crawl", query={"way": "mediawiki", "dataset": WIKIPEDIA_DATASET}))
    known = Dataset.objects.filter(name=WIKIPEDIA_DATASET).first()
    if not (known and known.jobs.active().exists()):
        start_crawl(WIKIPEDIA_DATASET, plan, Options(), owner=request.user)
    return redirect("dataset", WIKIPEDIA_DATASET)


@requires(Role.ADMIN)
def imports(request: SignedInRequest, name: str) -> HttpResponse:
    dataset = Dataset.named(name)
    batches = dataset.imports.select_related("job").order_by("-pk")
    page = page_of(request, batches, IMPORTS_PER_PAGE)
    return render(request, "corpus/imports.html", {"dataset": dataset, "page": page})


@requires(Role.RESEARCHER)
def import_report(request: SignedInRequest, pk: int) -> HttpResponse:
    batch = _readable_import(request, pk)
    faults = faults_of(_rejections_of(batch))
    page = page_of(request, faults, FAULTS_PER_PAGE)
    context: dict[str, Any] = {"dataset": batch.dataset, "batch": batch, "page": page}
    context["warnings"] = [
        with_label(warning, batch.warning_fields.get(warning, "")) for warning in batch.warnings
    ]
    context["look_alikes"] = surveys.near_duplicate_counts(batch.dataset)
    return render(request, "corpus/import_report.html", context)


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def rejected_rows(request: SignedInRequest, pk: int) -> StreamingHttpResponse:
    rejections = _rejections_of(_readable_import(request, pk))
    rows = ((row.where, with_label(row.reason, row.field)) for row in rejections)
    return download(csv_lines(chain([("where", "reason")], rows)), "rejected.csv")


@require_POST
@requires(Role.ADMIN)
def undo(request: SignedInRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Import, pk=pk)
    count = undo_import(batch)
    surveys.start_survey(batch.dataset, owner=request.user)
    messages.success(request, f"Undid the import of {batch.source_name}: {count:,} deleted.")
    return redirect(batch.dataset)


def _rejections_of(batch: Import) -> Iterator[Rejection]:
    return starmap(Rejection, batch.rejected.values_list("where", "reason", "field").iterator())


def _readable_import(request: SignedInRequest, pk: int) -> Import:
    batch = get_object_or_404(Import, pk=pk)
    if secrecy.applies(batch.dataset, request.user):
        raise Forbidden(
            "A rejected row may quote a caption, and this dataset's test gold is hidden."
        )
    return batch
