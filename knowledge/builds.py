"""The job that fetches sources and builds knowledge from them."""

import gzip
import json
import os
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

from accounts import contact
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
from picturable.formats.knowledge.sources import Sample, Source
from picturable.formats.lines import check_encoding
from picturable.text.keys import KEY_VERSION, RecordingKey
from picturable.text.languages import ENGLISH, language_code

FLICKR = "flickr"
WIKIPEDIA_KINDS = (Knowledge.Kind.CONCEPTS, Knowledge.Kind.PHRASES)
WIKIMEDIA_DUMPS = "https://dumps.wikimedia.org"
DEFAULT_WIKI = "simplewiki"
PROGRESS_INTERVAL_SECONDS = 1
SPELLINGS_FILE = "spellings.json.gz"

SourceSpec = dict[str, str]
"""One entry of `Knowledge.sources`."""


def _downloads(job: Job) -> list[SourceSpec]:
    sources = Knowledge.objects.filter(pk__in=job.arguments["knowledge"])[0].sources
    return [spec for spec in sources if "url" in spec]


def _download(job: Job, spec: SourceSpec) -> None:
    progress = _ProgressReporter(job)
    with TemporaryFile(dir=settings.HOME) as file:
        download(spec["url"], file, lambda fraction: progress.tick(lambda: fraction))
        default_storage.save(spec["upload"], file)


def _unbuilt(job: Job) -> list[int]:
    return list(job.arguments["knowledge"])


def _build(job: Job, knowledge_id: int) -> None:
    # The builders are imported here because they load NumPy and SciPy, which most commands do not
    # need.
    from picturable.formats.knowledge.builders import BUILDERS

    knowledge = Knowledge.objects.filter(pk=knowledge_id, ready_at=None).first()
    if knowledge is None:
        return
    if knowledge.is_flickr:
        flickr_cache.ask("flower")  # This call checks that the API key works.
        knowledge.summary = "related tags, asked for as they are needed"
    else:
        # The scratch folder is in the home, because the system's temporary folder may be in memory.
        with TemporaryDirectory(dir=settings.HOME) as scratch:
            build, knowledge.sample = BUILDERS[knowledge.kind], Sample()
            sources, key = _sources(job, knowledge), RecordingKey(knowledge.language)
            knowledge.summary = build(sources, Path(scratch), knowledge.sample, key)
            # The sources are not kept, and a later version of the key will need the spellings.
            with gzip.open(Path(scratch, SPELLINGS_FILE), "wt") as file:
                json.dump(key.spellings, file, default=sorted)
            storage.upload(Path(scratch), knowledge.folder)
    knowledge.ready_at, knowledge.key_version = timezone.now(), KEY_VERSION
    knowledge.save(update_fields=["summary", "sample", "ready_at", "key_version"])


def _tidy(job: Job, chunk: None) -> None:
    with locks.stored_files():
        for knowledge in Knowledge.objects.filter(job=job):
            discard_uploads(knowledge)


def _sources(job: Job, knowledge: Knowledge) -> Iterator[Source]:
    progress = _ProgressReporter(job)
    for index, spec in enumerate(knowledge.sources):
        upload = spec.get("upload")
        with default_storage.open(upload) if upload else open_file(Path(spec["path"])) as raw:
            tick = progress.ticker(raw, index, len(knowledge.sources))
            yield Source(spec["name"], raw, job.arguments["encoding"], tick)


class _ProgressReporter:
    """Reports a job's progress at most once a second."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._due = 0.0

    def tick(self, fraction: Callable[[], float]) -> None:
        if time.monotonic() >= self._due:
            report_progress(self._job, fraction())
            self._due = time.monotonic() + PROGRESS_INTERVAL_SECONDS

    def ticker(self, raw: IO[bytes], index: int, count: int) -> Callable[[], None]:
        """Returns a callback that reports progress through file `index` of `count` files.

        Progress within the file is the read position of `raw`.
        """
        size = max(raw.seek(0, os.SEEK_END), 1)
        raw.seek(0)

        def fraction() -> float:
            fraction_of_file = 1 if raw.closed else raw.tell() / size
            return (index + fraction_of_file) / count

        return lambda: self.tick(fraction)


BUILD = JobKind(
    "knowledge",
    (
        Stage("download", "Downloading", _download, _downloads, weight=10),
        Stage("build", "Building", _build, _unbuilt, weight=89),
        Stage("tidy", "Tidying", _tidy),
    ),
)


def from_text(text: str) -> SourceSpec:
    """Makes a source from a command-line argument, which is either a path or a URL."""
    if text.casefold().startswith(("http://", "https://")):
        return from_address(text)
    with open_file(Path(text)):
        return {"name": Path(text).name, "path": str(Path(text).absolute())}


def from_address(url: str) -> SourceSpec:
    name = unquote(PurePosixPath(urlsplit(url).path).name) or url
    return {"name": name, "url": url, "upload": uploads.new_location()}


def from_upload(upload: "File[bytes]") -> SourceSpec:
    return {"name": str(upload.name), "upload": uploads.save(upload)}


def wiki_of(language: str) -> str:
    return {ENGLISH: DEFAULT_WIKI, "nb": "nowiki"}.get(language, f"{language}wiki")


def language_of(wiki: str) -> str:
    """Simple English is the only large Wikipedia that is not named after its language's code."""
    return language_code(wiki[:2]) if wiki[2:] == "wiki" else ENGLISH


def from_wikimedia(wiki: str) -> SourceSpec:
    if not re.fullmatch(r"[a-z_]+wiki", wiki):
        raise Refusal(f"“{wiki}” is not the name of a Wikipedia, such as simplewiki or enwiki.")
    return from_address(f"{WIKIMEDIA_DUMPS}/{wiki}/latest/{wiki}-latest-pages-articles.xml.bz2")


@transaction.atomic
def start_build(
    kinds: Sequence[str],
    specs: Sequence[SourceSpec],
    encoding: str,
    language: str = ENGLISH,
    **job_fields: Any,
) -> Job:
    """Starts a job that builds each kind from the same sources.

    With no sources, related tags come from Flickr's API.
    """
    check_encoding(encoding)
    contact.check_given_for(*(spec.get("url", "") for spec in specs))
    if not specs and list(kinds) != [Knowledge.Kind.RELATED_TAGS]:
        raise Refusal("Flickr has only related tags. Give a file or an address for other kinds.")
    name = " + ".join(source["name"] for source in specs) or "Flickr's API"
    fields = {"name": name, "sources": specs, "language": language}
    ids = [Knowledge.objects.create(kind=kind, **fields).pk for kind in kinds]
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
