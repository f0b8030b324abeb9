"""A crawl is an import whose rows are addresses, or words to search for."""

import random
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from django.conf import settings

from corpus.crawling import searches
from corpus.crawling.plan import MAX_PAGES, Plan, unique_lines
from corpus.crawling.web import Web
from corpus.ingest.items import PendingItems
from corpus.models import Import, ImportRow
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats import sitemaps
from picturable.formats.datasets.entries import PageLink
from picturable.formats.datasets.records import Record
from picturable.formats.pages.items import item_of_page
from picturable.formats.pages.sites import MAX_PAGE_BYTES, id_of

ROWS_PER_STEP = 5
HITS_TRIED = 8
# Wikimedia allows a client that gives no contact ten API calls a minute.
NAMELESS_PAUSES = 7


class SearchFailed(Exception):
    """Not one row's fault: the next would fail too, so the job stops, and can be resumed."""


def add_rows(batch: Import, kind: str, values: Iterable[str]) -> None:
    rows = (ImportRow(batch=batch, where=value, record={kind: value}) for value in values)
    ImportRow.objects.bulk_create(rows, batch_size=1000)


def sitemaps_to_read(job: Job) -> list[str]:
    return list(filter(None, [_plan(Import.of_job(job)).sitemap]))


def read_sitemap(job: Job, address: str) -> None:
    web = Web(partial(stop_if_ended, job))
    found = sitemaps.pages_of(address, lambda each: web.get(each, sitemaps.MAX_BYTES).content)
    pages = unique_lines(page.replace("\0", "") for page in islice(found, MAX_PAGES))
    if not pages:
        raise Refusal(f"{address} lists no pages.")
    batch = Import.of_job(job)
    batch.rows.all().delete()
    add_rows(batch, "page", pages)


def waiting_rows(job: Job) -> Iterator[list[int]]:
    return batched(Import.of_job(job).waiting.values_list("pk", flat=True), ROWS_PER_STEP)


def crawl(job: Job, row_ids: list[int]) -> None:
    """Each row is stored as soon as it is fetched, so a crash costs one page at most."""
    batch, web = Import.of_job(job), Web(partial(stop_if_ended, job))
    plan = _plan(batch)

    for row_id in row_ids:
        if plan.limit and batch.dataset.items.count() >= plan.limit:
            batch.waiting.delete()
            return
        pending = PendingItems(batch, [row_id])
        for row in pending.rows():
            try:
                if fetched := _fetch(batch, plan, row, web):
                    pending.add(row, *fetched)
            except Refusal as refusal:
                pending.reject(row, refusal)
            except SearchFailed as failure:
                raise Refusal(f"The search failed. {failure}") from None
        pending.save(limit=plan.limit)


def _fetch(batch: Import, plan: Plan, row: ImportRow, web: Web) -> tuple[Record, bytes] | None:
    """Returns None for a page that the dataset already has."""
    if "search" in row.record:
        return _best_hit(batch, plan, row.record["search"], web)
    link = PageLink(row.where, row.record["page"], id_of(row.record["page"]))
    return None if _has(batch, link) else item_of_page(link, web, batch.reading)


def _best_hit(batch: Import, plan: Plan, word: str, web: Web) -> tuple[Record, bytes]:
    """As in the paper: a page at random among those that qualify."""

    def get(address: str) -> bytes:
        is_nameless = ".wikipedia.org/" in address and not settings.CONTACT
        pauses = NAMELESS_PAUSES if is_nameless else 1
        return web.get(address, MAX_PAGE_BYTES, pauses=pauses, is_api=True).content

    try:
        hits = searches.search(plan.search, get, plan.search_address, word)
    except Refusal as refusal:
        raise SearchFailed(refusal) from None
    random.Random(f"{plan.seed} {word}").shuffle(hits)
    links = ((PageLink(word, hit.address, id_of(hit.address)), hit.lead) for hit in hits)
    reason = "The search found no new page with a picture."
    for link, lead in islice((each for each in links if not _has(batch, each[0])), HITS_TRIED):
        try:
            return item_of_page(link, web, batch.reading, lead)
        except Refusal as refusal:
            reason = f"No result would do. The last one: {refusal}"
    raise Refusal(reason)


def _has(batch: Import, link: PageLink) -> bool:
    return batch.dataset.all_items.filter(external_id=link.id).exists()


def _plan(batch: Import) -> Plan:
    return Plan(**batch.options["crawl"])
