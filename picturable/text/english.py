"""English inflections and spellings, from LemmInflect's table, which has parts of speech."""

import csv
import gzip
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution

_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_ACRONYM_PLURAL = re.compile(r"(?<=[A-Z]{2})s\b")
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
# "X-ray", "X ray" and "xray" are one word, but "a ray" is not.
_AFTER_A_LETTER = re.compile(r"(?<![^\s\-‐‑])([b-hj-z])[ \-‐‑](?=[a-z]{2})")
# Each rule applies only if the table has both words, so "contour" and "surprise" stay as they are.
_AMERICAN_SPELLINGS = [
    (re.compile(british), american)
    for british, american in {
        r"(?<=\w{3})our(?=$|[a-z]{3})": "or",
        r"(?<=\w\w[bt])(?<!timb)re$": "er",
        r"(?<=\w{3})([iy])s(?=e$|er$|ation$)": r"\1z",
        r"(?<=\w{3})ogue$": "og",
        r"(?<=\w{3})ence$": "ense",
        r"^grey": "gray",
        r"^sulph": "sulf",
    }.items()
]
# For these words the table lacks the usual reading, or puts it second.
_CORRECTIONS = {
    "jeans": "jean",
    "leaves": "leaf",
    "people": "person",
    "dice": "die",
    "does": "do",
    "taxis": "taxi",
}
_NOT_PLURALS = {"news", "species", "mars", "corps", "physics", "politics", "economics", "his"}
_SINGULAR_ENDINGS = ("ss", "us", "is")
_INFLECTED_ENDINGS = ("s", "ed", "ing", "men", "ae")
# Each plural ending is given with its singular's. The first that fits applies to an unknown word.
_PLURAL_ENDINGS = {
    "ies": "y",
    "sses": "ss",
    "shes": "sh",
    "ches": "ch",
    "xes": "x",
    "uses": "us",
    "oes": "o",
    "ises": "is",
    "oses": "osis",
    "yses": "ysis",
    "eses": "esis",
    "iases": "iasis",
    "s": "",
    "men": "man",
    "ae": "a",
    "ria": "rion",
    "a": "um",
    "i": "us",
    "xen": "x",
}


def plainly_spelt(text: str) -> str:
    """Lowers a text's case, drops its accents, and joins a single letter to the next word."""
    lower = _ACRONYM_PLURAL.sub("", text).lower().translate(_LETTERS)
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", lower))
    return _AFTER_A_LETTER.sub(r"\1", unicodedata.normalize("NFC", bare))


def uninflected(word: str) -> str:
    """Undoes one inflection or spelling. The result may have another, as in "peoples"."""
    if word in _NOT_PLURALS or word in _CORRECTIONS:
        return _CORRECTIONS.get(word, word)
    if word not in _table():
        return _unlisted(word)
    lemma = _as_noun(word) or _as_other_part_of_speech(word)
    for british, american in _AMERICAN_SPELLINGS:
        if (respelt := british.sub(american, lemma)) in _table():
            lemma = respelt
    return lemma


def is_known(word: str) -> bool:
    return word in _table()


def may_be_a_noun(word: str) -> bool:
    return "noun" in _table().get(word, ())


def may_be_an_adjective(word: str) -> bool:
    return "adj" in _table().get(word, ())


def is_no_noun(word: str) -> bool:
    """Whether the table knows the word, but only as an adjective or an adverb."""
    return word in _table() and _table()[word].keys() <= {"adj", "adv"}


def is_only_a_name(word: str) -> bool:
    return word in _table() and _table()[word].keys() == {"name"}


def is_only_a_verb(word: str) -> bool:
    return word in _table() and _table()[word].keys() == {"verb"}


def _as_noun(word: str) -> str | None:
    lemmas = _table()[word].get("noun", [])
    if word not in lemmas:
        return lemmas[0] if lemmas else None
    # The table takes "savings" for a word of its own, and "glasses" for that and for a plural. Its
    # other second readings are rare, as when "cola" is the plural of "colon".
    if word.endswith("ings") or (word.endswith("s") and "noun" in _table().get(word[:-1], ())):
        return word if word.endswith("ss") else word[:-1]
    return next((singular for singular in _singulars(word) if singular in lemmas), word)


def _singulars(word: str) -> Iterator[str]:
    for plural, singular in _PLURAL_ENDINGS.items():
        if word.endswith(plural):
            yield word.removesuffix(plural) + singular


def _as_other_part_of_speech(word: str) -> str:
    lemmas = [lemma for reading in _table()[word].values() for lemma in reading]
    return word if word in lemmas else lemmas[0]


def _unlisted(word: str) -> str:
    """Handles the words that the table lacks: rare words, names and function words."""
    import simplemma  # It is slow to import.

    may_be_inflected = word.endswith(_INFLECTED_ENDINGS) or any(_singulars(word))
    if len(word) < 3 or not word.isalpha() or not may_be_inflected:
        return word
    lemma = simplemma.lemmatize(word, "en").lower() if simplemma.is_known(word, "en") else None
    # Its lemmas of other words include those of pronouns, which would make "US" equal "we".
    if not word.endswith(_INFLECTED_ENDINGS):
        return lemma if lemma and lemma in _singulars(word) else word
    # It takes the plurals of many peoples' names for words of their own.
    if lemma == word and re.fullmatch(r"\w{3,}[^s]s", word) and is_only_a_name(word[:-1]):
        return word[:-1]
    if lemma:
        return lemma
    if len(word) == 3 or word.endswith(_SINGULAR_ENDINGS):
        return word
    return next(_singulars(word), word)


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    """Maps each form to its lemmas, by part of speech."""
    # The file is read directly, because importing LemmInflect imports spaCy.
    path = distribution("lemminflect").locate_file("lemminflect/resources/lemma_lu.csv.gz")
    table: dict[str, dict[str, list[str]]] = {}
    names = {}
    with gzip.open(str(path), "rt", encoding="utf-8") as file:
        for form, part_of_speech, lemmas in csv.reader(file):
            if form.islower():
                table.setdefault(form, {})[part_of_speech] = lemmas.replace("-", "").split("/")
            elif form in lemmas.split("/"):
                names[form.lower()] = {"name": [form.lower()]}
    return names | table


def is_a_participle(word: str) -> bool:
    """True for "sliced", which a tagger may take for a noun in a title, but not for "seed"."""
    return word.endswith("ed") and is_no_noun(word)
