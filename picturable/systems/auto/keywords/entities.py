"""What a name is the name of, and how it is written in a dictionary."""

from functools import lru_cache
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
    label: str
    gender: str
    is_plural: bool


def place_noun(word: str, key: Key) -> bool:
    keyword = general.by_key(key.language).get(key(word))
    return word.lower() in MORE_PLACE_NOUNS or bool(keyword and keyword.is_under(*PLACES))


def entity_at(sentence: str, start: int, end: int, language: str) -> Entity:
    """Returns what the language's model makes of the words at these offsets."""
    if language not in LANGUAGES:
        return Entity("", "", is_plural=False)
    tokens = [entity for offset, entity in _recognised(sentence, language) if start <= offset < end]
    last = tokens[-1] if tokens else Entity("", "", is_plural=False)
    return last._replace(
        label=next((entity.label for entity in reversed(tokens) if entity.label), "")
    )


def german_nominative(words: list[str], entity: Entity) -> list[str]:
    """ "Indischen Ozean" becomes "Indischer Ozean". "Brandenburger Tor" has no other form."""
    ending = "e" if entity.is_plural else _GERMAN_ENDINGS.get(entity.gender)
    *adjectives, noun = words
    if ending is None:
        return words
    stems = [word.removesuffix("n").removesuffix("m").removesuffix("s") for word in adjectives]
    return [
        *(
            stem[:-1] + ending if stem.endswith("e") else word
            for word, stem in zip(adjectives, stems, strict=True)
        ),
        noun,
    ]


@lru_cache(maxsize=2000)
def _recognised(sentence: str, language: str) -> list[tuple[int, Entity]]:
    """Recognising names is slow, so it is done only for the sentences that a tag needs."""
    nlp = pipeline(language)
    doc = nlp(sentence) if language == "de" else nlp.make_doc(sentence)
    return [
        (
            token.idx,
            Entity(
                token.ent_type_,
                "".join(token.morph.get("Gender", [])),
                "Number=Plur" in token.morph,
            ),
        )
        for token in nlp.get_pipe("ner")(doc)
    ]
