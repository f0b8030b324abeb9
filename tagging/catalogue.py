"""Every tagger and illustrator that can be run, by name."""

import logging
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from picturable import names
from tagging.illustrators import ILLUSTRATORS, WITH_VISION
from tagging.illustrators.base import Illustrator
from tagging.systems import BASELINES, FENG_AND_LAPATA, LEONG_ET_AL, RANKERS
from tagging.systems.base import Method, System

Kind = type[Method[Any]]

ENTRY_POINTS = "picturable.systems"

logger = logging.getLogger(__name__)


@cache
def families() -> dict[str, list[Kind]]:
    built_in: dict[str, list[Kind]] = {
        "Baselines": [*BASELINES],
        "Beyond the papers": [*RANKERS],
        "Leong, Mihalcea and Hassan": [*LEONG_ET_AL],
        "Feng and Lapata": [*FENG_AND_LAPATA],
        "Illustration": [*ILLUSTRATORS, *WITH_VISION],
    }
    taken = {kind.name for family in built_in.values() for kind in family}
    added = list(_from_other_packages(taken))
    return built_in | ({"From other packages": added} if added else {})


def catalogue() -> dict[str, Kind]:
    return {kind.name: kind for family in families().values() for kind in family}


def find_system(name: str) -> Kind:
    if name not in catalogue():
        raise names.not_found("system", name, catalogue())
    return catalogue()[name]


def _from_other_packages(taken: set[str]) -> Iterator[Kind]:
    """One that is broken is passed over, so that it cannot stop the others."""
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            kind = entry.load()
            if not issubclass(kind, System | Illustrator):
                raise TypeError("it is neither a System nor an Illustrator")
            if names.checked_name(kind.name) in {*taken, "all"}:
                raise ValueError(f"the name “{kind.name}” is taken")
        except Exception as error:
            logger.warning("Passing over the system %s: %s", entry.value, error)
        else:
            taken.add(kind.name)
            yield kind
