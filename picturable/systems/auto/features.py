"""The features that `auto` weighs. None depends on a word list, so they suit any language.

A trained ranker stores its weights by the features' names, so a changed feature needs a new name.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picturable.systems.auto.candidates import Candidate, Mention
from picturable.systems.base import Document
from picturable.text.indexes.frequencies import general_idf

Column = NDArray[Any]
Features = dict[str, Column]

# Nearness to the picture decays over about a paragraph.
DECAY_LENGTH_TOKENS = 100
# A word that is rarer than this is more often a misprint than a better tag.
MAX_IDF = 9


def features_of(candidates: Sequence[Candidate], document: Document) -> Features:
    """Returns a column for each feature, with a value for each candidate."""
    size = len(candidates)
    return {
        "bias": np.ones(size),
        "length of text": np.full(size, np.log1p(len(document.text.tokens))),
        **_of_places(candidates, document),
        **_of_words(candidates, document.language),
        **_of_grammar(candidates),
    }


def _of_places(candidates: Sequence[Candidate], document: Document) -> Features:
    """A picture whose position is unknown is taken to stand at the top, as most do."""
    text, offset = document.text, document.image_offset or 0
    mentions = [mention for candidate in candidates for mention in candidate.in_text]
    sizes = np.array([len(candidate.in_text) for candidate in candidates], int)
    owners = np.repeat(np.arange(len(candidates)), sizes)

    def total(values: Any) -> Column:
        return np.bincount(owners, values, len(candidates))

    positions = np.array([mention.position for mention in mentions], float)
    picture = bisect_left(text.tokens, offset, key=lambda token: token.start)
    nearness = np.exp(-np.abs(positions - picture) / DECAY_LENGTH_TOKENS)
    paragraph_start = text.text[:offset].rstrip().rfind("\n")
    is_in_paragraph = [paragraph_start < mention.span.start < offset for mention in mentions]
    first = np.ones(len(candidates))
    np.minimum.at(first, owners, positions / len(text.tokens))
    counts = total(None)
    return {
        "count": np.log1p(counts),
        "repeated": counts > 1,
        "count as a whole": np.log1p(total([mention.is_whole for mention in mentions])),
        "first place": first,
        "near": np.log1p(total(nearness)),
        "near before": np.log1p(total(nearness * (positions < picture))),
        "in paragraph before": total(is_in_paragraph) > 0,
    }


def _of_words(candidates: Sequence[Candidate], language: str) -> Features:
    counts = Counter({one.key: len(one.in_text) + len(one.in_title) for one in candidates})
    in_title = {word for one in candidates if one.in_title for word in one.words}
    rows = []
    for words in (candidate.words for candidate in candidates):
        idfs = [min(general_idf(word, language), MAX_IDF) for word in words]
        weight = sum(counts[word] * idf for word, idf in zip(words, idfs, strict=True))
        rows.append((max(idfs), weight, sum(word in in_title for word in words) / len(words)))
    rarity, tfidf, title = np.reshape(rows, (-1, 3)).T
    return {"rarity": np.log1p(rarity), "tf-idf of words": np.log1p(tfidf), "title": title}


def _of_grammar(candidates: Sequence[Candidate]) -> Features:
    mentions = [candidate.mentions for candidate in candidates]

    def share(test: Callable[[Mention], bool]) -> Column:
        return np.array([sum(map(test, own)) / len(own) for own in mentions])

    return {
        "name": share(lambda mention: mention.is_name),
        "verb": share(lambda mention: mention.tokens[-1].pos == "VERB"),
        "whole": share(lambda mention: mention.is_whole),
        "phrase": np.array([len(own[0].tokens) > 1 for own in mentions]),
        # "Type" and "number" mostly lead to what a sentence is about: "a type of cell".
        "before a preposition": share(leads_a_preposition),
    }


def leads_a_preposition(mention: Mention) -> bool:
    end = mention.position + len(mention.tokens)
    return end < len(mention.source.tokens) and mention.source.tokens[end].pos == "ADP"
