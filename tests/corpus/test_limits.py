"""A small file that unpacks to much is refused quickly, in little memory, and leaves nothing."""

import gzip
import io
import tracemalloc
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError

from corpus.ingest import sources
from corpus.models import Import
from jobs.models import Job
from picturable.errors import Refusal
from picturable.formats.knowledge.sources import Source
from picturable.formats.knowledge.vocabularies import read_vocabulary
from tests.corpus.sources import as_warc
from tests.helpers import command

pytestmark = pytest.mark.any_database

ZEROS = gzip.compress(bytes(10**7))
LABEL = "<http://www.w3.org/2004/02/skos/core#prefLabel>"


@pytest.fixture
def little_memory():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300_000_000


def packed_bodies():
    response = "200 OK", {"Content-Type": "image/png", "Content-Encoding": "gzip"}, ZEROS
    return as_warc({f"https://example.org/{n}.png": response for n in range(200)})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (packed_bodies, "200 times its size"),
        (lambda: gzip.compress(b"WARC/1.1\r\nWARC-Type: ") + ZEROS * 200, "1 MB of headers"),
    ],
)
def test_a_web_archive_that_unpacks_to_gigabytes(db, tmp_path, little_memory, make, message):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as archive:
        archive.writestr("archive/data.warc.gz", make())
    with pytest.raises(CommandError, match=message):
        command("import", tmp_path / "a.wacz", "--dataset=d")


def test_the_next_command_deletes_what_a_killed_import_spooled(dataset):
    spool = default_storage.save(sources.spool_of(Import.objects.get()), ContentFile(b"pages"))
    Job.objects.update(state=Job.State.FAILED, foreground=True)
    command("dataset", "golds", dataset)
    assert not default_storage.exists(spool)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttl.gz", ZEROS * 200, "over 100 MB"),
        ("a.txt.gz", ZEROS * 200, "over 50 MB"),
        ("a.txt", b"a\n" * 500_001, "over 500,000 lines"),
        ("a.ttl", f'<a> {LABEL} "{"x" * 301}" .'.encode(), "label of over 300"),
        ("a.ttl", f'@prefix p: <{"x" * 9999}> . p:a {LABEL} "x" .'.encode(), "address of over"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_vocabulary_past_a_limit(little_memory, name, content, message):
    with pytest.raises(Refusal, match=message):
        read_vocabulary(Source(name, io.BytesIO(content)))
