"""The chance that a person would give each keyword, from a chain of small logistic regressions.

The text scores its own nouns and names. The picture corrects those, and adds the general keywords
that it shows. Last, the likely keywords bring their broader ones.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from picturable.systems.auto.keywords import general
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.auto.keywords.doubts import (
    OF_AN_IMPLIED_WORD,
    is_doubtful,
    is_wanted,
)
from picturable.systems.auto.keywords.extraction import keywords_in
from picturable.systems.auto.keywords.features import (
    NOT_FROM_THE_TEXT,
    Features,
    TextFeatures,
    prior_of,
)
from picturable.systems.auto.keywords.matches import Matches, word_vectors
from picturable.systems.auto.keywords.picturability import rated
from picturable.systems.base import Document, Kind

Weights = Mapping[str, Mapping[str, float]]
"""The weights of each regression, by its name."""

TEXT_STAGES = ("noun", "name", "broader")
SIGHT_STAGES = ("seen noun", "seen name", "seen", "seen broader")
# A word's vector takes most of the time that a picture's does, so few unlisted words get one.
MAX_UNLISTED_MATCHED = 4
MAX_CHARACTERS_OF_A_SHORT_TEXT = 1000
MAX_SEEN = 40
MAX_TERMS_MATCHED = 300
# These are log odds.
DOUBTFUL, HOPELESS, UNLIKELY = -2.2, -3.0, -5.0


def chance_of(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def scored_keywords(
    document: Document, weights: Weights, matches: Matches | None = None, *, adds: bool = True
) -> list[KeywordCandidate]:
    """Without `adds`, only the text's own words are candidates."""
    candidates = [word for word in keywords_in(document) if word.key not in NOT_FROM_THE_TEXT]
    text_features = TextFeatures(document)
    for candidate in candidates:
        candidate.in_caption = text_features.is_in_caption(candidate)
        candidate.is_prominent = text_features.is_prominent(candidate)
        _score(
            candidate, "name" if candidate.is_name else "noun", text_features.of(candidate), weights
        )
    if matches:
        candidates += _seen(document, candidates, matches) if adds else []
        look_at(candidates, _worth_encoding(candidates, document), matches, weights)
        for word in candidates:
            *_, seen = word.features.values()
            word.is_doubtful = is_doubtful(word, seen["outdone"], seen["behind a rival"])
            if word.is_doubtful:
                word.log_odds = min(word.log_odds, DOUBTFUL)
    best_of_names = max((word.match or 0 for word in candidates if word.is_name), default=0)
    for word in candidates:
        word.is_wanted = is_wanted(word, document, best_of_names)
    candidates, losers = _without_rivals(candidates)
    broader = _with_broader(document, candidates, losers, matches, weights)
    return broader if adds else candidates


def _score(candidate: KeywordCandidate, stage: str, features: Features, weights: Weights) -> None:
    candidate.features[stage] = features
    candidate.log_odds = sum(
        weight * features[name] for name, weight in weights.get(stage, {}).items()
    )


def _seen(
    document: Document, named: list[KeywordCandidate], matches: Matches
) -> list[KeywordCandidate]:
    """Returns the general keywords that suit the picture best, and a small vocabulary's terms."""
    keys, listed = {candidate.key for candidate in named}, general.by_key(document.language)
    best = (general.keywords()[number] for number in np.argsort(-matches.of_keywords)[:MAX_SEEN])
    seen = [KeywordCandidate.of(keyword, document) for keyword in best if listed]
    labels = document.terms.labels.values() if document.terms else []
    for label in labels if len(labels) <= MAX_TERMS_MATCHED else ():
        tag_key = document.key(label.partition(" (")[0])
        # A name comes only from the text, and a plain word of a vocabulary may have a capital.
        if tag_key not in listed and label[1:] == label[1:].lower() and _is_plain(label, document):
            seen.append(KeywordCandidate(tag_key, spelling=label, is_settled=True))
    return list({word.key: word for word in reversed(seen) if word.key not in keys}.values())


def _is_plain(label: str, document: Document) -> bool:
    return label[0].islower() or all(map(rated, document.key(label.partition(" (")[0]).split()))


def _worth_encoding(
    candidates: list[KeywordCandidate], document: Document
) -> list[KeywordCandidate]:
    """The likeliest unlisted words, and a short text's places, of which the picture may show one.

    Nobody is recognised by their face, so a person's name is never among them.
    """
    unlisted = [word for word in candidates if not (word.keyword or word.may_be_a_person)]
    named = sorted((word for word in unlisted if word.mentions), key=lambda word: -word.log_odds)
    best, rest = named[:MAX_UNLISTED_MATCHED], named[MAX_UNLISTED_MATCHED:]
    is_short = len(document.text.text) <= MAX_CHARACTERS_OF_A_SHORT_TEXT
    places = [word for word in rest if is_short and word.kind == Kind.PLACE]
    return [
        *(
            word
            for word in best
            if word.log_odds > HOPELESS or (is_short and word.kind == Kind.PLACE)
        ),
        *places[:MAX_UNLISTED_MATCHED],
        *(word for word in unlisted if not word.mentions),
    ]


def look_at(
    candidates: list[KeywordCandidate],
    encoded: list[KeywordCandidate],
    matches: Matches,
    weights: Weights,
) -> None:
    """Scores by the picture. Of the words that the general list lacks, it matches `encoded`."""
    listed = [(word, word.keyword.number) for word in candidates if word.keyword]
    vectors = np.vstack(
        [
            word_vectors([word.spelling for word in encoded]),
            general.vectors()[[number for _, number in listed]],
        ]
    )
    matched = [*encoded, *(word for word, _ in listed)]
    features = {word.key: row for word, row in zip(matched, matches.features(vectors), strict=True)}
    for word, match in zip(matched, matches.of(vectors).tolist(), strict=True):
        word.match = match
    for word in candidates:
        seen = defaultdict(float, features.get(word.key, {"unmatched": 1}), bias=1)
        seen["behind a rival"] = max([0, *(_lead(rival, word) for rival in _rivals(word, matched))])
        if word.mentions:
            seen |= {"text": word.log_odds, "person": word.kind == Kind.PERSON}
            _score(word, "seen name" if word.is_name else "seen noun", seen, weights)
        else:
            seen |= {"prior": prior_of(word) or 1, "topic": word.kind == Kind.TOPIC}
            seen["ahead of rivals"] = min(
                [1, *(_lead(word, rival) for rival in _rivals(word, matched))]
            )
            _score(word, "seen", seen, weights)


def _lead(word: KeywordCandidate, other: KeywordCandidate) -> float:
    return (word.match or 0) - (other.match or 0)


def _rivals(word: KeywordCandidate, others: Iterable[KeywordCandidate]) -> list[KeywordCandidate]:
    if not (word.keyword and word.keyword.rivals):
        return []
    return [other for other in others if other.keyword and word.keyword.is_rival_of(other.keyword)]


def _without_rivals(
    candidates: list[KeywordCandidate],
) -> tuple[list[KeywordCandidate], list[KeywordCandidate]]:
    """A word that the text does not give as a whole yields to a likelier rival.

    So "sea parrot" brings no parrot beside a puffin. Also returns those that yield.
    """
    winners, losers = list[KeywordCandidate](), list[KeywordCandidate]()
    for word in candidates:
        is_safe = word.uses["whole"] or (word.is_wanted and word.uses["modifier"])
        rivals = [] if is_safe else _rivals(word, candidates)
        has_lost = any(rival.log_odds > word.log_odds for rival in rivals)
        (losers if has_lost else winners).append(word)
    return winners, losers


def _with_broader(
    document: Document,
    candidates: list[KeywordCandidate],
    losers: list[KeywordCandidate],
    matches: Matches | None,
    weights: Weights,
) -> list[KeywordCandidate]:
    """Rivals that leave the exact word in doubt still add up to their broader one."""
    by_key = {candidate.key: candidate for candidate in candidates}
    narrower = defaultdict(list)
    for candidate in (*candidates, *losers):
        for keyword, steps in candidate.broader.items():
            narrower[keyword].append((candidate.log_odds, steps, candidate))
    beaten = {word.key for word in losers}
    for keyword, sources in narrower.items():
        new = KeywordCandidate.of(keyword, document)
        if new.key in beaten:
            continue
        is_new, word = new.key not in by_key, by_key.setdefault(new.key, new)
        log_odds, steps, best = max(sources, key=lambda source: source[0])
        features: Features = {
            "bias": 1,
            "narrower": log_odds,
            "all narrower": math.log1p(sum(chance_of(source[0]) for source in sources)),
            "steps": steps,
            "head of a name": best.is_name,
            "prior": keyword.prior,
            "topic": keyword.kind == Kind.TOPIC,
            "alone": UNLIKELY if is_new else max(word.log_odds, UNLIKELY),
            "in the text": bool(word.mentions),
        }
        if matches:
            word.match = float(matches.of_keywords[keyword.number])
            features |= {"match": min(word.match, 6), "narrower in the text": bool(best.mentions)}
        alone = UNLIKELY if is_new else word.log_odds
        _score(word, "seen broader" if matches else "broader", features, weights)
        if matches and (is_new or word.is_doubtful):
            word.is_doubtful = best.is_doubtful or (word.match or 0) < OF_AN_IMPLIED_WORD
        word.log_odds = max(
            min(word.log_odds, DOUBTFUL) if word.is_doubtful else word.log_odds, alone
        )
        word.narrower = best.spelling if best.key not in beaten else ""
    return list(by_key.values())
