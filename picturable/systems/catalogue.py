"""Every tagger and illustrator that can be run, by name. A new built-in system is listed here.

Every process imports all the systems. To keep that fast, their modules refer to SciPy as
`scipy.sparse` and the like, which loads on first use, and import other heavy libraries inside
functions.
"""

import logging
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from picturable import names
from picturable.systems.auto.tagger import Auto
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import Method, System
from picturable.systems.baselines.chance import Chance
from picturable.systems.baselines.lead import Lead
from picturable.systems.baselines.random import RandomWindow
from picturable.systems.baselines.tf import TermFrequency
from picturable.systems.baselines.tfidf import TfIdf
from picturable.systems.baselines.title import Title
from picturable.systems.feng_lapata.corrlda import CorrLda
from picturable.systems.feng_lapata.extmodel import ExtModel
from picturable.systems.feng_lapata.lavrenko import Lavrenko
from picturable.systems.feng_lapata.mixlda import MixLda
from picturable.systems.feng_lapata.plsa import Plsa
from picturable.systems.feng_lapata.txtlda import TxtLda
from picturable.systems.illustrators.base import Illustrator
from picturable.systems.illustrators.fused import IllustrateFused
from picturable.systems.illustrators.mixlda import IllustrateMixLda
from picturable.systems.illustrators.overlap import Overlap
from picturable.systems.illustrators.txtlda import IllustrateTxtLda
from picturable.systems.illustrators.vectorspace import VectorSpace
from picturable.systems.illustrators.vision import IllustrateVision
from picturable.systems.leong.combined_linear import CombinedLinear
from picturable.systems.leong.combined_svr import CombinedSvr
from picturable.systems.leong.flickr import Flickr
from picturable.systems.leong.pam import Pam
from picturable.systems.leong.wikipedia import Wikipedia
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.rivals.keybert import KeyBert
from picturable.systems.rivals.llm import Llm
from picturable.systems.rivals.siglip import SigLip
from picturable.systems.rivals.yake import Yake
from picturable.systems.versions import version_of

SystemClass = type[Method[Any]]

BASELINES: list[SystemClass] = [RandomWindow, Title, TfIdf, TermFrequency, Lead, Chance]
RECOMMENDED: list[SystemClass] = [Auto, AutoVision, Ranker, RankerVision]
# These need no training and no download: the product's own, a simple rival, and the floor.
FIRST_TO_COMPARE = [Auto.name, TermFrequency.name, RandomWindow.name]
RIVALS: list[SystemClass] = [Yake, KeyBert, SigLip, Llm]
LEONG_ET_AL: list[SystemClass] = [Flickr, Wikipedia, Pam, CombinedLinear, CombinedSvr]
FENG_AND_LAPATA: list[SystemClass] = [Lavrenko, ExtModel, TxtLda, Plsa, CorrLda, MixLda]
ILLUSTRATORS: list[SystemClass] = [Overlap, VectorSpace, IllustrateTxtLda, IllustrateMixLda]
VISION_ILLUSTRATORS: list[SystemClass] = [IllustrateVision, IllustrateFused]
BUILT_IN = {
    "Recommended": RECOMMENDED,
    "Baselines": BASELINES,
    "Rivals": RIVALS,
    "Leong, Mihalcea and Hassan": LEONG_ET_AL,
    "Feng and Lapata": FENG_AND_LAPATA,
    "Illustration": ILLUSTRATORS + VISION_ILLUSTRATORS,
}

ENTRY_POINTS = "picturable.systems"

logger = logging.getLogger(__name__)
_plugin_versions: dict[str, str] = {}


@cache
def families() -> dict[str, list[SystemClass]]:
    taken = {system_class.name for family in BUILT_IN.values() for system_class in family}
    added = list(_from_other_packages(taken))
    return BUILT_IN | ({"From other packages": added} if added else {})


def catalogue() -> dict[str, SystemClass]:
    return {
        system_class.name: system_class for family in families().values() for system_class in family
    }


def find_system(name: str) -> SystemClass:
    if name not in catalogue():
        raise names.not_found("system", name, catalogue())
    return catalogue()[name]


def taggers() -> dict[str, type[System[Any]]]:
    return {name: system for name, system in catalogue().items() if issubclass(system, System)}


def find_tagger(name: str) -> type[System[Any]]:
    if name not in taggers():
        raise names.not_found("tagger", name, taggers())
    return taggers()[name]


def plugin_version(name: str) -> str:
    """Returns the version of a plug-in's system as this process loaded it, or "" for any other."""
    return _plugin_versions.get(name, "") if name in catalogue() else ""


def _from_other_packages(taken: set[str]) -> Iterator[SystemClass]:
    """Yields plug-in systems. A broken plug-in is logged and skipped, so the others still load."""
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            system_class = entry.load()
            if not issubclass(system_class, System | Illustrator):
                raise TypeError("it is neither a System nor an Illustrator")
            if names.checked_name(system_class.name) in {*taken, "all"}:
                raise ValueError(f"the name “{system_class.name}” is taken")
        except Exception as error:
            logger.warning("Passing over the system %s: %s", entry.value, error)
        else:
            taken.add(system_class.name)
            _plugin_versions[system_class.name] = version_of(entry)
            yield system_class
