import pytest
from django.core.files.base import ContentFile

from benchmarks import services
from common import outages
from common.bucket import Bucket
from picturable.formats.datasets.trees import Archive
from tests.helpers import picture, require, row, write_source, zipped


@pytest.fixture
def bucket(monkeypatch):
    require(services.MINIO, "MinIO")
    with services.running(services.Minio) as minio:
        for name, value in minio.environment.items():
            monkeypatch.setenv(name, value)
        yield Bucket(bucket_name="bucket")


def test_a_bucket_that_fails_is_not_taken_for_a_bad_picture(bucket, tmp_path):
    write_source(tmp_path, [row(number) for number in range(100)])
    bucket.save("a.zip", ContentFile(zipped(tmp_path).getvalue()))
    with bucket.open("a.zip") as file:
        archive = Archive(file)
        assert archive.read("images/99.png", "The picture") == picture(99)
        bucket.delete("a.zip")
        with pytest.raises(FileNotFoundError):
            bucket.open("a.zip")
        bucket.bucket.delete()
        with pytest.raises(outages.StorageOutage) as raised:
            archive.read("images/0.png", "The picture")
    assert outages.cause_of(raised.value).startswith("The file storage cannot be used")


def test_a_store_that_refuses_checksums_can_be_written_to(bucket):
    sent = []
    events = bucket.connection.meta.client.meta.events
    events.register("before-send.s3", lambda request, **_: sent.extend(request.headers))
    bucket.save("a.txt", ContentFile(b"text"))
    assert "Authorization" in sent
    assert not [name for name in sent if "checksum" in name.lower() or "trailer" in name.lower()]
