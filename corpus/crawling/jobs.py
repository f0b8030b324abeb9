"""The job that fills a dataset from the web."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.conf import settings
from django.db import transaction

from accounts import contact
from corpus.analyses import analysis_stage
from corpus.crawling import searches, steps
from corpus.crawling.plan import PAPER_SIZE, Plan
from corpus.ingest.jobs import FINISHING, start_job
from corpus.models import FETCHING_STAGE, READING_STAGE, Dataset, Import
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.errors import Refusal
from picturable.formats.datasets.entries import Options
from picturable.formats.storable import check_storable
from picturable.names import checked_name

# Under the filter of Leong et al., most search words lead to no page that qualifies.
WORDS_PER_ITEM = 10
MAX_WORDS = 50_000
CRAWL = JobKind(
    "crawl",
    (
        Stage(READING_STAGE, "Reading the sitemap", steps.read_sitemap, steps.sitemaps_to_read),
        Stage(FETCHING_STAGE, "Fetching pages", steps.crawl, steps.waiting_rows, weight=90),
        analysis_stage(weight=7),
        FINISHING,
    ),
    quotes_files=True,
)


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
        raise Refusal("Words are only for a search.", field="words")
    check_storable([*addresses, *words, asdict(plan)])
    contact.check_given_for(*addresses, plan.sitemap, plan.search_address)
    if plan.search:
        limit = plan.limit or PAPER_SIZE
        plan = replace(plan, limit=limit)
        words = words or searches.frequent_words(min(WORDS_PER_ITEM * limit, MAX_WORDS))
    name = plan.search_address or plan.sitemap or f"{len(addresses):,} addresses"
    batch = Import(
        source_name=name, is_upload=False, options=asdict(options) | {"crawl": asdict(plan)}
    )
    batch.dataset, _ = Dataset.objects.get_or_create(name=checked_name(dataset_name, "dataset"))
    batch.dataset.lock()
    batch.save()
    steps.add_rows(batch, "page", addresses)
    steps.add_rows(batch, "search", words)
    return start_job(CRAWL, batch, f"Crawl {name} into {batch.dataset}", **job_fields)


def search_plan(engine: str, address: str | None, **fields: Any) -> Plan:
    """Makes a crawl's plan. A MediaWiki search with no address uses the English Wikipedia."""
    default_address = settings.WIKIPEDIA_API_URL if engine == "mediawiki" else ""
    return Plan(
        search=engine, search_address=(address or default_address) if engine else "", **fields
    )
