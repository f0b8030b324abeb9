"""Fetching a source of knowledge whose address an admin gave."""

import time
from collections.abc import Callable
from typing import IO, TYPE_CHECKING

from accounts import contact
from picturable.errors import Refusal

if TYPE_CHECKING:
    from requests import Response

MAX_DOWNLOAD_BYTES = 100 * 10**9
TIMEOUT_SECONDS = 60
# The seconds to wait after each failure in a row. A try that gets further starts the row again.
PAUSES = (1, 5, 20, 60)
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class _Interrupted(Exception):
    """The download failed in a way that another try may mend."""


def download(url: str, file: IO[bytes], report: Callable[[float], None]) -> None:
    """Writes the file at `url`. After a break it goes on where it was, if the server allows."""
    transfer = _Transfer(url, file, report)
    failures = furthest = 0
    while True:
        try:
            return transfer.go_on()
        except _Interrupted as cause:
            failures = 0 if file.tell() > furthest else failures
            furthest = max(furthest, file.tell())
            if failures == len(PAUSES):
                raise Refusal(f"{url} {cause}.") from None
        for _ in range(PAUSES[failures]):
            transfer.report()
            time.sleep(1)
        failures += 1


class _Transfer:
    def __init__(self, url: str, file: IO[bytes], report: Callable[[float], None]) -> None:
        self._url, self._file, self._report = url, file, report
        self._size = 0
        # With this, a server sends a range only if the file is still the one that was begun.
        self._version = ""

    def report(self) -> None:
        self._report(self._file.tell() / self._size if self._size else 0)

    def go_on(self) -> None:
        import requests

        headers = {"User-Agent": contact.user_agent(), "Accept-Encoding": "identity"}
        if self._file.tell() and self._version:
            headers |= {"Range": f"bytes={self._file.tell()}-", "If-Range": self._version}
        try:
            with requests.get(
                self._url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
            ) as response:
                self._begin(response)
                for block in response.iter_content(2**16):
                    self._file.write(block)
                    self._check_size(self._file.tell())
                    self.report()
        except requests.RequestException as error:
            cause = f"could not be fetched ({type(error).__name__})"
            if isinstance(error, ValueError | requests.TooManyRedirects):
                raise Refusal(f"{self._url} {cause}.") from None
            raise _Interrupted(cause) from None

    def _begin(self, response: "Response") -> None:
        answer = f"answered {response.status_code} {response.reason}"
        if response.status_code in PASSING_STATUSES:
            raise _Interrupted(answer)
        if not response.ok:
            raise Refusal(f"{self._url} {answer}.")
        if response.status_code == 206:
            if response.headers.get("Content-Range", "").startswith(f"bytes {self._file.tell()}-"):
                return
            self._version = ""
            raise _Interrupted("sent another part than was asked for")
        self._file.seek(0)
        self._file.truncate()
        length, tag = response.headers.get("Content-Length", ""), response.headers.get("ETag", "W/")
        self._size = int(length) if length.isdecimal() else 0
        self._check_size(self._size)
        # A weak tag does not vouch for the bytes, and ranges count the bytes before unpacking.
        self._version = response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
        if response.headers.get("Content-Encoding", "identity") != "identity":
            self._version = ""

    def _check_size(self, size: int) -> None:
        if size > MAX_DOWNLOAD_BYTES:
            raise Refusal(f"{self._url} is over {MAX_DOWNLOAD_BYTES // 10**9} GB.")
