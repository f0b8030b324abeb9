"""What a name is the name of, and how it is written in a dictionary."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from picturable.systems.auto.keywords import general
from picturable.systems.base import Kind
from picturable.text.keys import Key
from picturable.text.languages import LANGUAGES
from picturable.text.pipelines import pipeline

# These are the labels of spaCy's models. A name with the value None is no keyword.
KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(["PERSON", "PER", "persName", "PRS", "PS"], Kind.PERSON),
    **dict.fromkeys(
        ["GPE", "LOC", "FAC", "GPE_LOC", "FACILITY", "placeName", "geogName", "LC"], Kind.PLACE
    ),
    **dict.fromkeys(["ORG", "ORGANIZATION", "GPE_ORG", "orgName", "OG"], Kind.ORGANISATION),
    **dict.fromkeys(["EVENT", "EVT", "EVN", "LAW"], Kind.TOPIC),
    **dict.fromkeys(["NORP", "LANGUAGE", "DATE", "TIME", "ORDINAL", "CARDINAL", "date", "time"]),
}
MAX_CHARACTERS_RECOGNISED = 20_000
PLACES = ("building", "architecture", "landscape", "outdoors", "city")
MORE_PLACE_NOUNS = frozenset(
    """
    abbey airport avenue basecamp basilica camp canyon cape cave county dam falls fort gate glen
    gulf harbor isle library loch market mount museum pier province square stadium station strait
    theater trail way zoo tor platz insel gebirge schloss museum hafen
    """.split()
)
_GERMAN_ENDINGS = {"Masc": "er", "Fem": "e", "Neut": "es"}


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@lru_cache(maxsize=64)
def entities_in(text: str, language: str) -> list[Entity]:
    """Returns the names that the language's model finds in the start of a text."""
    if language not in LANGUAGES:
        return []
    nlp = pipeline(language)
    doc = nlp.get_pipe("ner")(nlp.make_doc(text[:MAX_CHARACTERS_RECOGNISED]))
    return [Entity(span.start_char, span.end_char, span.label_) for span in doc.ents]


@cache
def well_known_places() -> dict[str, str]:
    """Returns "city", "region", "country" or "" for each name. The list is model-written.

    The recogniser often takes these names for those of people or companies.
    """
    lines = Path(__file__).with_name("places.csv").read_text("utf-8").splitlines()
    return dict(line.split(",") for line in lines)


def place_noun(word: str, key: Key) -> bool:
    keyword = general.by_key(key.language).get(key(word))
    return word.lower() in MORE_PLACE_NOUNS or bool(keyword and keyword.is_under(*PLACES))


def german_nominative(adjectives: list[str], before: str, noun: str) -> tuple[list[str], bool]:
    """ "Indischen Ozean" becomes "Indischer Ozean". "Brandenburger Tor" has no other form.

    `before` is the text that leads up to the noun. Also returns whether the noun is a plural.
    """
    morphology = pipeline("de")(before + noun)[-1].morph
    is_plural = "Number=Plur" in morphology
    ending = "e" if is_plural else _GERMAN_ENDINGS.get("".join(morphology.get("Gender", [])))
    stems = [word.removesuffix("n").removesuffix("m").removesuffix("s") for word in adjectives]
    return [
        stem[:-1] + ending if ending and stem.endswith("e") else word
        for word, stem in zip(adjectives, stems, strict=True)
    ], is_plural
