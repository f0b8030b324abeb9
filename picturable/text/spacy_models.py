"""Finds a language's spaCy model, and downloads it once if it is not installed.

The models are not published on PyPI, and `spacy download` needs GitHub, which many build machines
cannot reach. conda-forge has the same files. To download some ahead of time:

python -m picturable.text.spacy_models en de
"""

import asyncio
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from picturable.errors import Refusal
from picturable.text.languages import ENGLISH, LANGUAGES, language_code, note_on_missing_models

VERSION = "3.8.0"


class Package(NamedTuple):
    name: str
    version: str
    sha256: str


# Japanese is split into words by this dictionary, which at 200 MB is too large for every install.
SUDACHI_DICTIONARY = Package(
    "sudachidict-core",
    "20260116",
    "530337823df1a13b3330402d02b8e88ca171bcf40298fcc95d5a9d2b59598f96",
)


def locate(code: str) -> str | Path:
    """Returns the package name or the folder to pass to `spacy.load`."""
    language = LANGUAGES[code]
    if find_spec(language.model):
        return language.model
    try:
        if code == "ja" and not find_spec("sudachidict_core"):
            sys.path.append(str(_cached(SUDACHI_DICTIONARY, SUDACHI_DICTIONARY.name, Path())))
        package = Package(f"spacy-model-{language.model}", VERSION, language.sha256)
        return _cached(package, language.model, Path(language.model, f"{language.model}-{VERSION}"))
    except Exception as error:  # rattler's errors have no common base.
        raise Refusal(
            f"Could not fetch spaCy's {language.name} model from conda-forge: {error}. Check the "
            f"connection, or install it with “python -m spacy download {language.model}”."
        ) from error


def _cached(package: Package, name: str, inside: Path) -> Path:
    """Returns a copy of a folder of the package. `inside` is its path under site-packages."""
    folder = user_cache_path("picturable", ensure_exists=True) / f"{name}-{package.version}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                asyncio.run(_download(package, Path(scratch)))
                Path(scratch, "site-packages", inside).rename(folder)
    return folder


async def _download(package: Package, destination: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    digest = bytes.fromhex(package.sha256)
    found = await Gateway().query(
        ["conda-forge"], ["noarch"], [f"{package.name}=={package.version}"], recursive=False
    )
    [record] = [record for records in found for record in records if record.sha256 == digest]
    await package_streaming.download_and_extract(Client(), record.url, destination, digest)


if __name__ == "__main__":
    try:
        codes = list(map(language_code, sys.argv[1:] or [ENGLISH]))
        if note := note_on_missing_models(codes):
            sys.exit(note)
        for wanted in codes:
            locate(wanted)
    except Refusal as refusal:
        sys.exit(str(refusal))
    # rattler's threads sometimes crash an interpreter that shuts down right after a download.
    os._exit(0)
