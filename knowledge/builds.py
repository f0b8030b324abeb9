"""The job that fetches sources and builds knowledge from them."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from common import locks, storage, uploads
from jobs import lifecycle
from jobs.execution import report_progress
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from jobs.queues import LONG_QUEUE
from knowledge import flickr_cache
from knowledge.downloads import download
from knowledge.models import Knowledge
from knowledge.stored import discard_uploads
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.knowledge.sources import Source
from picturable.formats.lines import check_encoding

FLICKR = "flickr"
WIKIPEDIA_KINDS = (Knowledge.Kind.CONCEPTS, Knowledge.Kind.PHRASES)
WIKIMEDIA_DUMPS = "https://dumps.wikimedia.org"
DEFAULT_WIKI = "simplewiki"

SourceSpec = dict[str, str]
"""One of `Knowledge.sources`."""


def _downloads(job: Job) -> list[SourceSpec]:
    sources = Knowledge.objects.filter(pk__in=job.arguments["knowledge"])[0].sources
    return [given for given in sources if "url" in given]


def _download(job: Job, given: SourceSpec) -> None:
    progress = _Progress(job)
    with TemporaryFile(dir=settings.HOME) as file:
        download(given["url"], file, lambda fraction: progress.tick(lambda: fraction))
        default_storage.save(given["upload"], file)


def _unbuilt(job: Job) -> list[int]:
    return list(job.arguments["knowledge"])


def _build(job: Job, knowledge_id: int) -> None:
    # The builders need NumPy and SciPy, which most commands never do.
    from picturable.formats.knowledge.builders import BUILDERS

    knowledge = Knowledge.objects.filter(pk=knowledge_id, ready_at=None).first()
    if knowledge is None:
        return
    if knowledge.is_flickr:
        flickr_cache.ask("flower")  # Proves the key.
        knowledge.summary = "related tags, asked for as they are needed"
    else:
        # Not the system's temporary folder, which may be in memory.
        with TemporaryDirectory(dir=settings.HOME) as scratch:
            knowledge.summary = BUILDERS[knowledge.kind](_sources(job, knowledge), Path(scratch))
            storage.upload(Path(scratch), knowledge.folder)
    knowledge.ready_at = timezone.now()
    knowledge.save(update_fields=["summary", "ready_at"])


def _tidy(job: Job, chunk: None) -> None:
    with locks.stored_files():
        for knowledge in Knowledge.objects.filter(job=job):
            discard_uploads(knowledge)


def _sources(job: Job, knowledge: Knowledge) -> Iterator[Source]:
    progress = _Progress(job)
    for index, given in enumerate(knowledge.sources):
        stored = given.get("upload")
        with default_storage.open(stored) if stored else open_file(Path(given["path"])) as raw:
            tick = progress.ticker(raw, index, len(knowledge.sources))
            yield Source(given["name"], raw, job.arguments["encoding"], tick)


class _Progress:
    """Reports to the job once a second at most."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._due = 0.0

    def tick(self, fraction: Callable[[], float]) -> None:
        if time.monotonic() >= self._due:
            report_progress(self._job, fraction())
            self._due = time.monotonic() + 1

    def ticker(self, raw: IO[bytes], index: int, count: int) -> Callable[[], None]:
        """For one of several files, going by how far into it the reader has come."""
        size = max(raw.seek(0, 2), 1)
        raw.seek(0)
        return lambda: self.tick(lambda: (index + (1 if raw.closed else raw.tell() / size)) / count)


BUILD = JobKind(
    "knowledge",
    (
        Stage("download", "Downloading", _download, _downloads, weight=10),
        Stage("build", "Building", _build, _unbuilt, weight=89),
        Stage("tidy", "Tidying", _tidy),
    ),
)


def from_text(text: str) -> SourceSpec:
    """A path or an address."""
    if text.casefold().startswith(("http://", "https://")):
        return from_address(text)
    with open_file(Path(text)):
        return {"name": Path(text).name, "path": str(Path(text).absolute())}


def from_address(url: str) -> SourceSpec:
    name = unquote(PurePosixPath(urlsplit(url).path).name) or url
    return {"name": name, "url": url, "upload": uploads.new_location()}


def from_upload(upload: "File[bytes]") -> SourceSpec:
    return {"name": str(upload.name), "upload": uploads.save(upload)}


def from_wikimedia(wiki: str) -> SourceSpec:
    if not re.fullmatch(r"[a-z_]+wiki", wiki):
        raise Refusal(f"“{wiki}” is not the name of a Wikipedia, such as simplewiki or enwiki.")
    return from_address(f"{WIKIMEDIA_DUMPS}/{wiki}/latest/{wiki}-latest-pages-articles.xml.bz2")


@transaction.atomic
def start_build(
    kinds: Sequence[str], given: Sequence[SourceSpec], encoding: str, **job_fields: Any
) -> Job:
    """Builds each kind from the same sources. With no sources, related tags come from Flickr."""
    check_encoding(encoding)
    if not given and list(kinds) != [Knowledge.Kind.RELATED_TAGS]:
        raise Refusal("Flickr has only related tags. Give a file or an address for other kinds.")
    name = " + ".join(source["name"] for source in given) or "Flickr's API"
    ids = [Knowledge.objects.create(kind=kind, name=name, sources=given).pk for kind in kinds]
    job = lifecycle.start(
        BUILD,
        title=f"Build {' and '.join(kinds)} from {name}",
        subject="knowledge",
        arguments={"knowledge": ids, "encoding": encoding},
        result_url=reverse("knowledge"),
        queue=LONG_QUEUE,
        **job_fields,
    )
    Knowledge.objects.filter(pk__in=ids).update(job=job)
    return job
