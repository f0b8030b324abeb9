from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from accounts import contact
from accounts.access import SignedInRequest, check_role
from accounts.models import Role
from common.forms import pairs_in
from common.lanes import Lane, lane
from common.uploads import MAX_UPLOAD_BYTES
from corpus.crawling.jobs import search_plan, start_crawl
from corpus.crawling.plan import unique_lines
from corpus.datasets import surveys
from corpus.ingest.jobs import import_upload
from corpus.models import Dataset, Import
from jobs.models import Job
from picturable.formats.datasets.entries import Options
from picturable.formats.lines import DEFAULT_ENCODING

router = Router(tags=["Datasets"])

LANGUAGE_DESCRIPTION = "An ISO 639-1 code, for items that state none. By default it is detected."
ALL_PICTURES_DESCRIPTION = "Makes an item of every picture in a web page's article."


class ImportFields(Schema):
    map: str = Field("", description="Your names for fields, as in: text=body, image=file")
    encoding: str = DEFAULT_ENCODING
    filter: Literal["", "paper"] = ""
    language: str = Field("", description=LANGUAGE_DESCRIPTION)
    markup: Literal["", "text", "html", "markdown"] = ""
    heading_row: int = Field(0, description="The row of a sheet that names its columns.")
    allow_repeats: bool = Field(
        False, description="Add items that the dataset has under other ids."
    )
    all_pictures: bool = Field(False, description=ALL_PICTURES_DESCRIPTION)


class CrawlRequest(Schema):
    """Give one of `addresses`, `sitemap` and `search`."""

    addresses: list[str] = Field(default_factory=list)
    sitemap: str = ""
    search: Literal["", "mediawiki", "searxng"] = ""
    search_address: str = ""
    words: list[str] = Field(default_factory=list, description="By default, frequent words.")
    limit: int | None = Field(None, description="Stop when the dataset has so many items.")
    seed: int = 0
    filter: Literal["", "paper"] = ""
    language: str = Field("", description=LANGUAGE_DESCRIPTION)
    all_pictures: bool = Field(False, description=ALL_PICTURES_DESCRIPTION)
    contact: str = Field("", description="An email address or page to give to sites, from now on.")


class Started(Schema):
    job: int
    report: int = Field(description="For GET /imports/ID.")


@router.get("/datasets", url_name="datasets")
def list_datasets(request: SignedInRequest) -> list[dict[str, Any]]:
    check_role(request.user, Role.RESEARCHER)
    return [
        {
            "name": dataset.name,
            "golds": list(map(str, dataset.golds.all())),
            "default_gold": str(dataset.default_gold) if dataset.default_gold else None,
            "judgments": list(map(str, dataset.judgment_sets.filter(is_chosen=True))),
        }
        for dataset in Dataset.objects.prefetch_related("golds")
    ]


@router.post("/datasets/{name:name}/imports", response={202: Started}, url_name="imports")
@lane(Lane.FILES, file_bytes=MAX_UPLOAD_BYTES)
def queue_import(
    request: SignedInRequest, name: str, fields: Form[ImportFields], file: File[UploadedFile]
) -> Status[Started]:
    check_role(request.user, Role.ADMIN)
    options = Options(
        pairs_in(fields.map),
        fields.encoding,
        fields.filter,
        fields.language,
        fields.markup,
        all_pictures=fields.all_pictures,
        heading_row=fields.heading_row,
        allow_repeats=fields.allow_repeats,
    )
    return _started(import_upload(file, name, options, request.user))


@router.post("/datasets/{name:name}/crawls", response={202: Started}, url_name="crawls")
def queue_crawl(request: SignedInRequest, name: str, body: CrawlRequest) -> Status[Started]:
    check_role(request.user, Role.ADMIN)
    plan = search_plan(
        body.search, body.search_address, sitemap=body.sitemap, limit=body.limit, seed=body.seed
    )
    lists = {"addresses": unique_lines(body.addresses), "words": unique_lines(body.words)}
    options = Options(filter=body.filter, language=body.language, all_pictures=body.all_pictures)
    contact.remember(body.contact)
    return _started(start_crawl(name, plan, options, **lists, owner=request.user))


@router.get("/imports/{int:import_id}", url_name="import")
def read_report(request: SignedInRequest, import_id: int) -> dict[str, Any]:
    """What `picturable import --format json` prints, with counts of repeated pictures."""
    check_role(request.user, Role.ADMIN)
    batch = get_object_or_404(Import, pk=import_id)
    return batch.report() | {
        "warnings": batch.warnings,
        "warning_fields": batch.warning_fields,
        "repeated": batch.repeated,
        "near_duplicates": surveys.near_duplicate_counts(batch.dataset),
    }


def _started(job: Job) -> Status[Started]:
    return Status(202, Started(job=job.pk, report=job.arguments["import"]))
