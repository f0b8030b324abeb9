"""Finds spaCy's small English model, and downloads it once if it is not installed.

The model is not published on PyPI, and `spacy download` needs GitHub, which many build machines
cannot reach. conda-forge has the same files. Run this module to download them ahead of time.
"""

import asyncio
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from picturable.errors import Refusal

NAME = "en_core_web_sm"
VERSION = "3.8.0"
SHA256 = bytes.fromhex("27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")


def locate() -> str | Path:
    """Returns the package name or the folder to pass to `spacy.load`."""
    if find_spec(NAME):
        return NAME
    folder = user_cache_path("picturable", ensure_exists=True) / f"{NAME}-{VERSION}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            asyncio.run(_download(Path(scratch)))
        except Exception as error:  # rattler's errors have no common base.
            raise Refusal(
                f"Could not fetch spaCy's English model from conda-forge: {error}. Check the "
                f"connection, or install it with “python -m spacy download {NAME}”."
            ) from error
        Path(scratch, "site-packages", NAME, folder.name).rename(folder)


async def _download(destination: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    found = await Gateway().query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{NAME}=={VERSION}"], recursive=False
    )
    [package] = [record for records in found for record in records if record.sha256 == SHA256]
    await package_streaming.download_and_extract(Client(), package.url, destination, SHA256)


if __name__ == "__main__":
    try:
        locate()
    except Refusal as refusal:
        sys.exit(str(refusal))
    # rattler's threads sometimes crash an interpreter that shuts down right after a download.
    os._exit(0)
