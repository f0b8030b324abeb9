"""Stored files on an S3-compatible server."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.config import Config
from django.core.files import File
from smart_open import s3
from storages.backends.s3 import S3Storage

from common.outages import StorageOutage


class Bucket(S3Storage):  # type: ignore[misc]
    def get_default_settings(self) -> dict[str, Any]:
        """Some stores refuse the checksums that boto3 otherwise adds to every request."""
        checksums = Config(
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return {**super().get_default_settings(), "client_config": checksums}

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """Opens a file so that only the parts that are read are fetched.

        This matters because every step of an import opens the archive again.
        """
        client = self.connection.meta.client
        with _translated_errors(name):
            reader = s3.Reader(self.bucket_name, self._normalize_name(name), client=client)
        return File(io.BufferedReader(_Stream(reader, name)), name)


class _Stream(io.RawIOBase):
    def __init__(self, reader: s3.Reader, name: str) -> None:
        self._reader, self._name = reader, name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _translated_errors(self._name):
            return int(self._reader.readinto(buffer))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _translated_errors(self._name):
            return int(self._reader.seek(offset, whence))

    def tell(self) -> int:
        return int(self._reader.tell())

    def close(self) -> None:
        self._reader.close()
        super().close()


@contextmanager
def _translated_errors(name: str) -> Iterator[None]:
    """Turns smart_open's OSError into `FileNotFoundError` or `StorageOutage`.

    Code that reads the file would otherwise report an outage as a fault in the user's file.
    """
    try:
        yield
    except OSError as error:
        cause = error.__cause__ or error
        if getattr(cause, "response", {}).get("Error", {}).get("Code") == "NoSuchKey":
            raise FileNotFoundError(errno.ENOENT, "No such file", name) from None
        raise StorageOutage(cause) from error
