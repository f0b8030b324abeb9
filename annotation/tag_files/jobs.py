"""The job that imports a file of tags into a campaign."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotation.models import Campaign
from annotation.tag_files.importer import TagImporter
from common import locks, uploads
from jobs import lifecycle
from jobs.execution import report_progress
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.formats.tag_files.readers import read_answers

ANSWERS_PER_TRANSACTION = 50
MAX_FILE_BYTES = 200_000_000


def _import_tags(job: Job, chunk: None) -> None:
    arguments = job.arguments
    with default_storage.open(arguments["upload"]) as file:
        rows = list(
            read_answers(file, arguments["name"], arguments["mapping"], arguments["encoding"])
        )
    campaign = Campaign.objects.get(pk=arguments["campaign"])
    importer = TagImporter(campaign, rows, model_labelled=arguments["model_labelled"])
    for number, batch in enumerate(batched(rows, ANSWERS_PER_TRANSACTION)):
        report_progress(job, number * ANSWERS_PER_TRANSACTION / len(rows))
        with transaction.atomic():
            importer.add(batch)
    Job.objects.filter(pk=job.pk).update(report=importer.report())


def _discard_upload(job: Job, chunk: None) -> None:
    with locks.stored_files():
        default_storage.delete(job.arguments["upload"])


IMPORT_TAGS = JobKind(
    "import-tags",
    (
        Stage("tags", "Adding tags", _import_tags, weight=99),
        Stage("tidy", "Tidying", _discard_upload),
    ),
    quotes_files=True,
)


def start_tag_import(
    campaign: Campaign,
    file: "File[bytes]",
    *,
    mapping: Mapping[str, str],
    encoding: str,
    model_labelled: bool,
    **job_fields: Any,
) -> Job:
    if not campaign.is_ready:
        raise Refusal(f"{campaign} is still being prepared.")
    if file.size > MAX_FILE_BYTES:
        raise Refusal(f"The file is over {MAX_FILE_BYTES // 10**6} MB. Split it.", field="file")
    name = PurePath(file.name or "").name
    return lifecycle.start(
        IMPORT_TAGS,
        title=f"Import {name} into campaign {campaign}",
        subject=campaign.dataset.job_subject,
        arguments={
            "campaign": campaign.pk,
            "name": name,
            "upload": uploads.save(file),
            "mapping": mapping,
            "encoding": encoding,
            "model_labelled": model_labelled,
        },
        result_url=campaign.get_absolute_url(),
        **job_fields,
    )
