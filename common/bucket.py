"""Stored files on an S3-compatible server."""

from typing import IO, cast

from django.core.files import File
from smart_open import s3
from storages.backends.s3 import S3Storage


class Bucket(S3Storage):  # type: ignore[misc]
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """It fetches only the parts that are read, as each step of an import opens the archive."""
        client = self.connection.meta.client
        stream = s3.open(self.bucket_name, self._normalize_name(name), mode, client=client)
        return File(cast(IO[bytes], stream), name)
