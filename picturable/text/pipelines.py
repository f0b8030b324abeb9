"""Loading each language's spaCy pipeline, with only the parts that are used."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from picturable.text import spacy_models
from picturable.text.languages import ENGLISH

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import Lemmatizer

_HYPHEN = re.compile("[-‐‑]")
_RANGE = re.compile(r"\d.\d")

Finder = Callable[[str], Iterator[re.Match[str]]]


# A pipeline takes up to 400 MB, so a dataset of many languages must not keep them all.
@lru_cache(maxsize=3)
def pipeline(language: str) -> "Language":
    from spacy.tokenizer import Tokenizer

    nlp = plain_pipeline(language)
    if language == ENGLISH:
        _index_lemmas(nlp)
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.infix_finditer = _without_hyphens(nlp.tokenizer.infix_finditer)
    return nlp


def plain_pipeline(language: str) -> "Language":
    # spaCy takes seconds to import, and web processes seldom need it.
    import spacy

    nlp = spacy.load(spacy_models.locate(language), exclude=["parser"], disable=["ner"])
    nlp.enable_pipe("senter")
    return nlp


def _index_lemmas(nlp: "Language") -> None:
    """spaCy looks each new word up in lists of thousands. Sets make its lemmatiser far quicker."""
    lemmas = cast("Lemmatizer", nlp.get_pipe("lemmatizer")).lookups.get_table("lemma_index")
    for part_of_speech in list(lemmas):
        lemmas[part_of_speech] = set(lemmas[part_of_speech])


def _without_hyphens(find_infixes: Finder) -> Finder:
    """Keeps "T-shirt" and "SARS-CoV-2" whole, but not a range such as "1914-1918"."""

    def find(word: str) -> Iterator[re.Match[str]]:
        for infix in find_infixes(word):
            if not _HYPHEN.fullmatch(infix[0]) or _RANGE.match(word, infix.start() - 1):
                yield infix

    return find
