"""Fetching a source of knowledge whose address an admin gave."""

from collections.abc import Callable
from importlib.metadata import version
from typing import IO

from picturable.errors import Refusal

MAX_DOWNLOAD_BYTES = 100 * 10**9
TIMEOUT_SECONDS = 60


def download(url: str, file: IO[bytes], report: Callable[[float], None]) -> None:
    import requests

    # Wikimedia rejects clients that do not identify themselves.
    headers = {"User-Agent": f"Picturable/{version('picturable')}", "Accept-Encoding": "identity"}
    too_large = Refusal(f"{url} is over {MAX_DOWNLOAD_BYTES // 10**9} GB.")
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if not response.ok:
                raise Refusal(f"{url} answered {response.status_code} {response.reason}.")
            length = response.headers.get("Content-Length", "")
            size = int(length) if length.isdecimal() else 0
            if size > MAX_DOWNLOAD_BYTES:
                raise too_large
            for block in response.iter_content(2**18):
                file.write(block)
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise too_large
                report(file.tell() / size if size else 0)
    except requests.RequestException as error:
        raise Refusal(f"{url} could not be fetched ({type(error).__name__}).") from None
