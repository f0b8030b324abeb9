"""The scores of a text's single words, for golds that are made of captions' words.

Rankers that were trained on whole noun phrases also start from these scores.
"""

from collections.abc import Mapping

from picturable.systems.auto.candidates import candidates_of
from picturable.systems.auto.features import features_of
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.auto.vagueness import VAGUENESS, vagueness_of
from picturable.systems.auto.weights import log_odds
from picturable.systems.base import Document
from picturable.text.profiles import Profile


def scored_words(
    document: Document, profile: Profile, weights: Mapping[str, float], most: int | None = None
) -> list[KeywordCandidate]:
    """Returns the candidates in the text's order or, with `most`, the best with their spellings."""
    candidates = candidates_of(document, profile)
    features = features_of(candidates, document)
    if VAGUENESS in weights:
        features[VAGUENESS] = vagueness_of(candidates, document)
    odds = log_odds(features, weights)
    scored = [
        KeywordCandidate(word.key, word.in_text, word.in_title, kind=None, log_odds=word_odds)
        for word, word_odds in zip(candidates, odds.tolist(), strict=True)
    ]
    if most is None:
        return scored
    best = sorted(scored, key=lambda word: -word.log_odds)[:most]
    for word in best:
        word.spelling = spelling_of(word)
    return best
