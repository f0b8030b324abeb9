"""Fetching parts of a model's files from Hugging Face, with progress and resuming."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from picturable.errors import NoModel

DEFAULT_HUB = "https://huggingface.co"
CONNECT_SECONDS, SILENCE_SECONDS = 10, 120
CHUNK_BYTES = 1 << 20


class Part(NamedTuple):
    """A range of the bytes of one file of a model."""

    file: str
    start: int
    end: int
    sha256: str


def download(repository: str, revision: str, part: Part, target: Path) -> None:
    """Continues from the bytes that `target` has. A file with the wrong content is deleted."""
    import requests
    from tqdm.auto import tqdm

    address = f"{os.environ.get('HF_ENDPOINT') or DEFAULT_HUB}/{repository}/resolve/{revision}"
    size = part.end - part.start
    with target.open("ab") as file:
        if (done := file.tell()) < size:
            # A compressed reply would count its range in compressed bytes.
            headers = {
                "Range": f"bytes={part.start + done}-{part.end - 1}",
                "Accept-Encoding": "identity",
            }
            try:
                with requests.get(
                    f"{address}/{part.file}",
                    headers=headers,
                    stream=True,
                    timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
                ) as response:
                    response.raise_for_status()
                    # A proxy may ignore the range, and send the file from its start.
                    position = part.start + done if response.status_code == 206 else 0
                    # A network's sign-in page must not be taken for the start of the file.
                    if "html" in response.headers.get("Content-Type", ""):
                        raise _failure(repository, "a web page came in its place")
                    label = f"Downloading {repository}, once"
                    with tqdm(
                        desc=label, total=size, initial=done, unit="B", unit_scale=True
                    ) as bar:
                        for chunk in response.iter_content(CHUNK_BYTES):
                            first = max(part.start + done - position, 0)
                            bar.update(file.write(chunk[first : part.end - position]))
                            if (position := position + len(chunk)) >= part.end:
                                break
            except requests.HTTPError:
                raise _failure(repository, f"HTTP {response.status_code}") from None
            except requests.RequestException:
                raise _failure(
                    repository, "the connection failed; another try goes on from there"
                ) from None
    if target.stat().st_size < size:
        raise _failure(repository, "the reply was cut short")
    with target.open("rb") as file:
        is_sound = hashlib.file_digest(file, "sha256").hexdigest() == part.sha256
    if not is_sound:
        target.unlink()
        raise _failure(repository, "the file was damaged on its way")


def _failure(repository: str, cause: str) -> NoModel:
    return NoModel(f"The model {repository} could not be downloaded ({cause}).")
