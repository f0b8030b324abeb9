"""Opening a ranker from its folder alone, such as one that `picturable export model` wrote."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from picturable.errors import Refusal
from picturable.systems.base import Setup
from picturable.systems.ranker.manifest import FILE_NAME, Manifest
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.tagging import Source
from picturable.text.profiles import Profile

RANKERS = {ranker.name: ranker for ranker in (Ranker, RankerVision)}


def source_in(folder: Path) -> Source:
    try:
        system_class = RANKERS[Manifest.load(folder).system]
    except (OSError, ValueError, KeyError, TypeError):
        raise _not_a_model(folder) from None
    changed_at = (folder / FILE_NAME).stat().st_mtime_ns
    return Source(system_class, lambda settings, _: _opened(folder, changed_at, **settings))


@lru_cache(maxsize=4)
def _opened(folder: Path, changed_at: int, **settings: Any) -> Ranker:
    """`changed_at` is only for the cache key."""
    manifest = Manifest.load(folder)
    system = RANKERS[manifest.system](
        Setup(Profile(manifest.profile)), manifest.settings | settings
    )
    try:
        system.load(folder)
    except (OSError, ValueError, KeyError):
        raise _not_a_model(folder) from None
    return system


def _not_a_model(folder: Path) -> Refusal:
    return Refusal(f"{folder} is not a folder that “picturable export model” wrote.")
