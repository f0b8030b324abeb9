"""The versions of the code behind a system, which a run records."""

import hashlib
import sys
from importlib.metadata import EntryPoint
from pathlib import Path


def version_of(entry: EntryPoint) -> str:
    """Returns a loaded plug-in's version, with a digest of its package's source.

    The digest is needed because a plug-in under development changes without a new version number.
    """
    top = sys.modules[entry.module.partition(".")[0]]
    folders = map(Path, getattr(top, "__path__", ()))
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    digest = hashlib.sha256()
    for file in files or [Path(top.__file__ or "")]:
        digest.update(file.read_bytes() if file.is_file() else b"")
    release = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.module
    return f"{release}+{digest.hexdigest()[:12]}"
