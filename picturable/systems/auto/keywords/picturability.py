"""How readily what a word means is seen or touched.

The English figures are the Lancaster Sensorimotor Norms (Lynott, Connell, Brysbaert, Brand and
Carney 2020), which their participants rated from 0 to 5. They are under CC BY 4.0, and are cut
here to three senses and one decimal.
"""

import csv
import gzip
from functools import cache
from pathlib import Path
from typing import NamedTuple

from picturable.systems.auto.keywords import general
from picturable.text.languages import ENGLISH

FILE = Path(__file__).with_name("lancaster.csv.gz")
# The other languages have no norms, but their abstract nouns mostly have these endings.
ABSTRACT_ENDINGS = {
    "de": ("ung", "heit", "keit", "schaft", "nis", "tät", "ion", "ismus", "enz", "tum"),
    "es": ("ción", "sión", "dad", "miento", "ismo", "encia", "ancia", "eza", "tud"),
    "fr": ("tion", "sion", "ité", "ment", "isme", "ence", "ance", "tude"),
    "pl": ("ość", "nie", "cie", "cja", "zja", "izm", "yzm", "stwo"),
}


class Senses(NamedTuple):
    visual: float
    haptic: float
    interoceptive: float

    @property
    def is_of_a_thing(self) -> bool:
        return self.visual + self.haptic - self.interoceptive >= MIN_STRENGTH_OF_A_THING


MIN_STRENGTH_OF_A_THING = 4.2
CONCRETE, UNKNOWN, ABSTRACT = Senses(4.3, 2.5, 0.3), Senses(3.6, 1.3, 0.5), Senses(2.3, 0.5, 1.3)


def rated(words: str) -> Senses | None:
    """The norms also have some thousand settled compounds."""
    return _norms().get(words.lower())


def is_common_noun(tag_key: str, language: str) -> bool:
    return tag_key in general.by_key(language) or (language == ENGLISH and bool(rated(tag_key)))


def senses_of(spelling: str, language: str, *, is_listed: bool) -> Senses:
    if language == ENGLISH and (senses := rated(spelling) or rated(spelling.split()[-1])):
        return senses
    if is_listed:
        return CONCRETE
    return ABSTRACT if spelling.lower().endswith(ABSTRACT_ENDINGS.get(language, ())) else UNKNOWN


@cache
def _norms() -> dict[str, Senses]:
    with gzip.open(FILE, "rt", encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return {word: Senses(*map(float, strengths)) for word, *strengths in rows}
