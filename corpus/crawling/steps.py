"""The steps of a crawl, which is an import whose rows are URLs or words to search for."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice

from corpus.crawling import searches
from corpus.crawling.plan import MAX_PAGES, Plan, unique_lines
from corpus.crawling.web import Web
from corpus.ingest.items import PendingItems
from corpus.models import Import, ImportRow
from corpus.pictures import files as picture_files
from jobs.execution import stop_if_ended
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal, Rejection
from picturable.formats import sitemaps
from picturable.formats.datasets.entries import PageLink
from picturable.formats.pages.items import PageItem, items_of_page
from picturable.formats.pages.sites import MAX_PAGE_BYTES, id_of

ROWS_PER_STEP = 5
MAX_HITS_TRIED = 8


class SearchFailed(Exception):
    """The search engine failed.

    The next row would fail too, so the job stops instead of rejecting the row, and can be resumed.
    """


def add_rows(batch: Import, kind: str, values: Iterable[str]) -> None:
    rows = (ImportRow(batch=batch, where=value, record={kind: value}) for value in values)
    ImportRow.objects.bulk_create(rows, batch_size=1000)


def sitemaps_to_read(job: Job) -> list[str]:
    sitemap = _plan(Import.of_job(job)).sitemap
    return [sitemap] if sitemap else []


def read_sitemap(job: Job, address: str) -> None:
    web = Web(partial(stop_if_ended, job))
    listed = sitemaps.pages_of(address, lambda url: web.get(url, sitemaps.MAX_BYTES).content)
    found = list(islice(listed, MAX_PAGES))
    failures = [one for one in found if isinstance(one, Rejection)]
    pages = unique_lines(one.replace("\0", "") for one in found if isinstance(one, str))
    if not pages:
        raise Refusal(
            " ".join([f"{address} lists no pages.", *(one.reason for one in failures[:1])])
        )
    batch = Import.of_job(job)
    batch.rows.all().delete()
    add_rows(batch, "page", pages)
    ImportRow.objects.bulk_create(ImportRow(batch=batch, **asdict(failure)) for failure in failures)


def waiting_rows(job: Job) -> Iterator[list[int]]:
    return batched(Import.of_job(job).waiting.values_list("pk", flat=True), ROWS_PER_STEP)


def crawl(job: Job, row_ids: list[int]) -> None:
    """Fetches the given rows and stores each at once, so that a crash loses one page at most."""
    batch, web = Import.of_job(job), Web(partial(stop_if_ended, job))
    plan = _plan(batch)

    for row_id in row_ids:
        if plan.limit and batch.dataset.items.count() >= plan.limit:
            batch.waiting.delete()
            return
        with PendingItems(batch, [row_id]) as pending:
            for row in pending.rows():
                try:
                    if fetched := _fetch(batch, plan, row, web):
                        pending.add_page(row, fetched)
                except Refusal as refusal:
                    # A crawl cannot be told the encoding of its pages.
                    field = "" if refusal.field == "encoding" else refusal.field
                    pending.reject(row, Refusal(str(refusal), field=field))
                except SearchFailed as failure:
                    raise Refusal(f"The search failed. {failure}") from None
            pending.save(limit=plan.limit)


def _fetch(batch: Import, plan: Plan, row: ImportRow, web: Web) -> list[PageItem]:
    """Fetches a row's items. Returns none if the dataset already has the page."""
    if "search" in row.record:
        return _random_qualifying_hit(batch, plan, row.record["search"], web)
    link = PageLink(row.where, row.record["page"], id_of(row.record["page"]))
    return [] if _is_in_dataset(batch, link) else items_of_page(link, web, batch.reading)


def _random_qualifying_hit(batch: Import, plan: Plan, word: str, web: Web) -> list[PageItem]:
    """Searches for the word and takes a random page that qualifies, as Leong et al. did."""

    def get(address: str) -> bytes:
        return web.get(address, MAX_PAGE_BYTES, is_api=True).content

    try:
        hits = searches.search(plan.search, get, plan.search_address, word)
    except Refusal as refusal:
        raise SearchFailed(refusal) from None
    random.Random(f"{plan.seed} {word}").shuffle(hits)
    links = ((PageLink(word, hit.address, id_of(hit.address)), hit.lead) for hit in hits)
    failure = Refusal("The search found no new page with a picture.")
    new_links = ((link, lead) for link, lead in links if not _is_in_dataset(batch, link))
    for link, lead in islice(new_links, MAX_HITS_TRIED):
        try:
            return items_of_page(link, web, batch.reading, lead)
        except Refusal as refusal:
            failure = Refusal(f"No result would do. The last one: {refusal}", field=refusal.field)
    raise failure


def _is_in_dataset(batch: Import, link: PageLink) -> bool:
    """A page whose picture has lost a file does not count, so that crawling again repairs it."""
    item = batch.dataset.all_items.filter(external_id=link.id).first()
    if item is None or not picture_files.is_complete(item.picture):
        return False
    has_all_pictures = item.batch is not None and item.batch.reading.all_pictures
    return has_all_pictures or not batch.reading.all_pictures


def _plan(batch: Import) -> Plan:
    return Plan(**batch.options["crawl"])
