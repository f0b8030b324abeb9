"""A cache of trained models and costly rankings, keyed by everything that went into them."""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from picturable.files import build_folder_once
from picturable.text.analysis import ANALYSIS_VERSION, Analysis
from picturable.text.keys import KEY_VERSION

SECONDS = "seconds"
RANKINGS = "rankings"
# Stored models are found by names that include this value, so it never changes.
_SALT = (2, 1)


def fingerprint(*recipe: object) -> str:
    content = json.dumps([*_SALT, recipe], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


class Store:
    """The cache on disk.

    Every entry appears by an atomic rename, so a reader never sees a partial entry. Nothing is
    pickled.
    """

    def __init__(self, root: Path | None = None) -> None:
        if root is None:
            self._temporary = TemporaryDirectory(prefix="picturable-models-")
            root = Path(self._temporary.name)
        self._root = root
        # These record the seconds that cache hits originally took to compute, so that a run's
        # reported time does not depend on which runs came before it.
        self.saved_on_models: dict[str, float] = {}
        self.saved_on_rankings = 0.0

    def model(self, name: str, build: Callable[[Path], object]) -> Path:
        """Returns the folder of the named model.

        If the model is not cached, `build` fills the folder.
        """
        folder = self._root / name
        build_folder_once(folder, lambda draft: self._fill(name, draft, build))
        self.saved_on_models.setdefault(name, float((folder / SECONDS).read_text()))
        return folder

    def ranking(self, system: str, text: Analysis, rank: Callable[[], list[str]]) -> list[str]:
        name = fingerprint(text.text, text.language, KEY_VERSION, ANALYSIS_VERSION)
        path = self._root / RANKINGS / system / f"{name}.json"
        if path.exists():
            seconds, ranking = json.loads(path.read_bytes())
            self.saved_on_rankings += seconds
            return list(ranking)
        started = time.perf_counter()
        ranking = rank()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid4()}")
        draft.write_text(json.dumps([time.perf_counter() - started, ranking]))
        draft.replace(path)
        return ranking

    def _fill(self, name: str, draft: Path, build: Callable[[Path], object]) -> None:
        started, saved = time.perf_counter(), self.saved_on_rankings
        build(draft)
        seconds = time.perf_counter() - started + self.saved_on_rankings - saved
        (draft / SECONDS).write_text(str(seconds))
        self.saved_on_models[name] = 0
