"""Finds a language's spaCy model, and downloads it once if it is not installed.

The models are not published on PyPI, and `spacy download` needs GitHub, which many build machines
cannot reach. conda-forge has the same files. To download some ahead of time:

python -m picturable.text.spacy_models en de
"""

import hashlib
import sys
import tarfile
import zipfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from picturable.errors import Refusal
from picturable.text.languages import ENGLISH, LANGUAGES, language_code, note_on_missing_models

VERSION = "3.8.0"
CHANNEL, BUILD = "https://conda.anaconda.org/conda-forge/noarch", "pyhd8ed1ab_0"
TIMEOUT_SECONDS = 60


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
    except OSError as error:  # The errors of requests are of this kind too.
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
                _download(package, Path(scratch))
                Path(scratch, "site-packages", inside).rename(folder)
    return folder


def _download(package: Package, destination: Path) -> None:
    import requests

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    name, digest = f"{package.name}-{package.version}-{BUILD}", hashlib.sha256()
    with TemporaryFile(dir=destination) as file:
        with requests.get(f"{CHANNEL}/{name}.conda", stream=True, timeout=TIMEOUT_SECONDS) as reply:
            reply.raise_for_status()
            for chunk in reply.iter_content(2**20):
                digest.update(chunk)
                file.write(chunk)
        if digest.hexdigest() != package.sha256:
            raise OSError("the file does not have the pinned SHA-256")
        with (
            zipfile.ZipFile(file).open(f"pkg-{name}.tar.zst") as packed,
            tarfile.open(fileobj=zstd.ZstdFile(packed), mode="r|") as archive,
        ):
            # Python 3.11.3 and earlier have no filter, which the pinned digest makes up for.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(destination)


if __name__ == "__main__":
    try:
        codes = list(map(language_code, sys.argv[1:] or [ENGLISH]))
        if note := note_on_missing_models(codes):
            sys.exit(note)
        for wanted in codes:
            locate(wanted)
    except Refusal as refusal:
        sys.exit(str(refusal))
