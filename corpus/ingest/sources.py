"""Storing and opening an import's source, which is a local path or a zip in the storage."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from common import uploads
from common.uploads import MAX_UPLOAD_BYTES
from corpus.models import Import
from jobs.models import Job
from picturable.errors import Refusal
from picturable.files import open_file
from picturable.formats.datasets.trees import Archive, Folder, Tree, repack

SPOOL_LIFETIME = timedelta(days=1)


def store(file: IO[bytes], name: str, size: int) -> str:
    """Saves a source in the storage and returns its location.

    Any other format is repacked as a zip.
    """
    is_zip = file.read(4) == b"PK\x03\x04" and not name.casefold().endswith(".xlsx")
    file.seek(0)
    if is_zip or name.casefold().endswith(".zip"):
        Archive(file)  # Opening the archive refuses a bad zip before it is stored.
        return uploads.save(File(file))
    with TemporaryFile() as packed:
        repack(file, name, size, packed)
        return uploads.save(File(packed))


def check_upload(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise Refusal(f"The file is over {MAX_UPLOAD_BYTES // 10**9} GB. Use “picturable import”.")


@contextmanager
def opened(location: str, *, is_stored: bool) -> Iterator[Tree]:
    if is_stored or (location.casefold().endswith(".zip") and not Path(location).is_dir()):
        with default_storage.open(location) if is_stored else open_file(Path(location)) as file:
            yield Archive(file)
    else:
        yield Folder(Path(location))


def spool_of(batch: Import) -> str:
    return f"uploads/spool-{batch.pk}"


def discard(batch: Import) -> None:
    default_storage.delete(spool_of(batch))
    if batch.is_upload:
        default_storage.delete(batch.location)


def discard_stale_spools(**signal: Any) -> None:
    """A stopped command is run anew, and a worker's job may be resumed for a day."""
    ended = Import.objects.filter(job__state__in=(Job.State.FAILED, Job.State.CANCELLED))
    is_old = Q(job__touched_at__lt=timezone.now() - SPOOL_LIFETIME)
    for batch in ended.filter(is_old | Q(job__foreground=True)).exclude(location="").only("pk"):
        default_storage.delete(spool_of(batch))
