"""The jobs that fill a dataset, and the ways to start them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from accounts.models import User
from common import locks
from corpus import importing, reading, sources, surveying
from corpus.analysing import analysis_stage
from corpus.crawling import searches, steps
from corpus.crawling.plan import PAPER_SIZE, Plan
from corpus.golds import make_caption_gold
from corpus.models import READING_STAGE, Dataset, Import
from jobs import lifecycle
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.trees import is_tar
from picturable.formats.storable import check_storable
from picturable.names import checked_name

# Under the paper's rule, most words lead to no page that qualifies.
WORDS_PER_ITEM = 10
MOST_WORDS = 50_000


def _finish(job: Job, chunk: None) -> None:
    batch = importing.import_of(job)
    make_caption_gold(batch.dataset)
    surveying.survey(job)
    with locks.stored_files():
        sources.discard(batch)


_FINISHING = Stage("finish", "Making a gold from the captions, and counting", _finish, weight=2)

IMPORT = JobKind(
    "import",
    (
        Stage(READING_STAGE, "Reading rows", reading.read_source, weight=2),
        Stage("items", "Adding pictures", reading.add_items, reading.waiting_rows, weight=12),
        analysis_stage(weight=84),
        _FINISHING,
    ),
    quotes_files=True,
)
CRAWL = JobKind(
    "crawl",
    (
        Stage(READING_STAGE, "Reading the sitemap", steps.read_sitemap, steps.sitemaps_to_read),
        Stage("fetch", "Fetching pages", steps.crawl, steps.waiting_rows, weight=90),
        analysis_stage(weight=7),
        _FINISHING,
    ),
    quotes_files=True,
)
SURVEY = JobKind("survey", (Stage("count", "Counting", surveying.survey),), blocks_changes=False)


def import_path(path: Path, dataset_name: str, options: Options) -> Job:
    """A job for a command to work through, as workers may not see this machine's files."""
    checked_name(dataset_name)
    if is_tar(path.name) and not path.is_dir():
        with open_file(path) as file:
            location = sources.store(file, path.name, path.stat().st_size)
        return _import_or_discard(location, path.name, dataset_name, options, foreground=True)
    batch = Import(source_name=path.resolve().name, location=str(path.absolute()), is_upload=False)
    return _start_import(batch, dataset_name, options, foreground=True)


def import_upload(upload: "File[bytes]", dataset_name: str, options: Options, owner: User) -> Job:
    checked_name(dataset_name)
    sources.check_upload(upload.size)
    name = upload.name or ""
    location = sources.store(upload, name, upload.size)
    return _import_or_discard(location, name, dataset_name, options, owner=owner)


def import_stored(
    location: str, name: str, dataset_name: str, options: Options, **job_fields: Any
) -> Job:
    batch = Import(source_name=name, location=location, is_upload=True)
    return _start_import(batch, checked_name(dataset_name), options, **job_fields)


@transaction.atomic
def start_crawl(
    dataset_name: str,
    plan: Plan,
    options: Options,
    *,
    addresses: Sequence[str] = (),
    words: Sequence[str] = (),
    **job_fields: Any,
) -> Job:
    if sum(map(bool, (addresses, plan.sitemap, plan.search))) != 1:
        raise Refusal("Give one of these: addresses, a sitemap or a search.")
    if words and not plan.search:
        raise Refusal("Words are only for a search.")
    check_storable([*addresses, *words, asdict(plan)])
    if plan.search:
        limit = plan.limit or PAPER_SIZE
        plan = replace(plan, limit=limit)
        words = words or searches.frequent_words(min(WORDS_PER_ITEM * limit, MOST_WORDS))
    name = plan.search_address or plan.sitemap or f"{len(addresses):,} addresses"
    batch = Import(
        source_name=name, is_upload=False, options=asdict(options) | {"crawl": asdict(plan)}
    )
    batch.dataset, _ = Dataset.objects.get_or_create(name=checked_name(dataset_name))
    batch.save()
    steps.add_rows(batch, "page", addresses)
    steps.add_rows(batch, "search", words)
    return _start(CRAWL, batch, f"Crawl {name} into {batch.dataset}", **job_fields)


def search_plan(engine: str, address: str | None, **fields: Any) -> Plan:
    """MediaWiki is the English Wikipedia unless another address is given."""
    usual = settings.WIKIPEDIA_API_URL if engine == "mediawiki" else ""
    return Plan(search=engine, search_address=(address or usual) if engine else "", **fields)


def start_survey(dataset: Dataset, **job_fields: Any) -> Job:
    return lifecycle.start(
        SURVEY,
        title=f"Count {dataset}",
        subject=dataset.job_subject,
        result_url=reverse("statistics", args=[dataset.name]),
        **job_fields,
    )


def _import_or_discard(location: str, *arguments: Any, **job_fields: Any) -> Job:
    try:
        return import_stored(location, *arguments, **job_fields)
    except Refusal:
        default_storage.delete(location)
        raise


def _start_import(batch: Import, dataset_name: str, options: Options, **job_fields: Any) -> Job:
    # A wrong file is caught before it leaves an empty dataset behind.
    with sources.opened(batch.location, is_stored=batch.is_upload) as tree:
        if next(reading.entries_of(tree, options), None) is None:
            raise Refusal(f"{batch.source_name} has no rows.")
    with transaction.atomic():
        batch.dataset, _ = Dataset.objects.get_or_create(name=dataset_name)
        batch.options = asdict(options)
        batch.save()
        return _start(
            IMPORT, batch, f"Import {batch.source_name} into {dataset_name}", **job_fields
        )


def _start(kind: JobKind, batch: Import, title: str, **job_fields: Any) -> Job:
    batch.job = lifecycle.start(
        kind,
        title=title,
        subject=batch.dataset.job_subject,
        arguments={"import": batch.pk},
        result_url=batch.get_absolute_url(),
        **job_fields,
    )
    batch.save()
    return batch.job
