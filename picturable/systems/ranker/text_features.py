"""The ranker's features that come from the document alone, for each of its words and phrases."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from picturable.systems.auto.candidates import Mention
from picturable.systems.auto.keywords.candidate import KeywordCandidate
from picturable.systems.base import Document
from picturable.text.analysis import Analysis, Span
from picturable.text.indexes.frequencies import general_idf

Column = NDArray[Any]
Columns = dict[str, Column]

POS_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "DET", "ADP", "PUNCT", "NUM", "AUX", "CCONJ", "PART")
_POS_NUMBER = {tag: number for number, tag in enumerate(POS_TAGS)}
NOUN, NAME, VERB, ADJECTIVE, DETERMINER, PREPOSITION, PUNCTUATION, NUMBER = range(8)
# Nearness to the picture decays over these distances: about a sentence, and about a paragraph.
DECAY_LENGTHS_TOKENS = (25, 100)
# These are the log odds of a tag of similar texts, which `auto` does not score.
UNSCORED_PRIOR = -4


class CandidateFeatures(NamedTuple):
    """A document's candidates and their features.

    Every column has a value for each candidate, which is NaN where the feature does not apply.
    """

    keys: list[str]
    spellings: list[str]
    columns: Columns
    contexts: list[tuple[int, str, str]]
    """For each occurrence: the index of its candidate, and the words before and after it."""
    priors: Column
    """Each candidate's log odds under `auto`."""
    starts: list[tuple[int, int]]
    """For each occurrence in the text: the index of its candidate, and its offset."""
    starts_in_title: list[tuple[int, int]]
    candidates: Sequence[KeywordCandidate]


class _Mentions:
    """The occurrences of candidates in one text, with sums and extremes for each candidate.

    `owners` holds the index of each occurrence's candidate.
    """

    def __init__(self, owners: Sequence[int], size: int) -> None:
        self.owners, self._size = np.array(owners, np.intp), size
        self.count = self.total(np.ones(len(owners)))

    def total(self, values: Column) -> Column:
        return np.bincount(self.owners, values, self._size)

    def mean(self, values: Column) -> Column:
        return self.total(values) / np.where(self.count, self.count, np.nan)

    def minimum(self, values: Column) -> Column:
        minima = np.full(self._size, np.nan)
        np.fmin.at(minima, self.owners, values.astype(float))
        return minima

    def maximum(self, values: Column) -> Column:
        return -self.minimum(-values.astype(float))


def describe(document: Document, candidates: Sequence[KeywordCandidate]) -> CandidateFeatures:
    """Describes candidates that `auto` has scored."""
    text, title = document.text, document.title
    keys = [candidate.key for candidate in candidates]
    in_text, text_owners = _in_order([candidate.in_text for candidate in candidates])
    in_title, title_owners = _in_order([candidate.in_title for candidate in candidates])
    spellings = [
        word.mentions[0].spelling if word.mentions else word.spelling for word in candidates
    ]
    mentions = _Mentions(text_owners, len(spellings))
    title_mentions = _Mentions(title_owners, len(spellings))
    rarity = np.array([general_idf(spelling, document.language) for spelling in spellings])
    weight = (mentions.count + title_mentions.count) * rarity

    starts = [token.start for token in text.tokens]
    first = np.searchsorted(starts, [span.start for span in in_text]).astype(np.intp)
    last = np.searchsorted(starts, [span.end for span in in_text]).astype(np.intp) - 1
    layout = _Layout(text, first)
    columns = {
        "frequency:count": mentions.count,
        "frequency:share": mentions.count / max(len(in_text), 1),
        "frequency:place": _ranks(mentions.count),
        "frequency:weight": weight / max(weight.max(initial=0), 1e-9),
        "frequency:weight place": _ranks(weight),
        "frequency:length of text": np.full(len(spellings), len(text.tokens)),
        "rarity:general": rarity,
        "rarity:letters": np.array(list(map(len, spellings))),
        **_title_columns(title_mentions, in_title, title, keys),
        **layout.position(mentions),
        **layout.nearness(mentions, document.image_offset, weight),
        **_grammar_columns(mentions, text, first, last, layout),
        **_neighbour_columns(mentions, layout, title_mentions.count > 0, rarity),
        "names:words": np.array([tag_key.count(" ") + 1 for tag_key in keys]),
    }
    words = ["", *(text.text[token.start : token.end].lower() for token in text.tokens), ""]
    around = zip(text_owners, first.tolist(), last.tolist(), strict=True)
    contexts = [(owner, words[start], words[end + 2]) for owner, start, end in around]
    return CandidateFeatures(
        keys,
        spellings,
        columns,
        contexts,
        np.array([candidate.log_odds for candidate in candidates]),
        [(owner, span.start) for owner, span in zip(text_owners, in_text, strict=True)],
        [(owner, span.start) for owner, span in zip(title_owners, in_title, strict=True)],
        candidates,
    )


def _in_order(mentions_by_candidate: list[list[Mention]]) -> tuple[list[Span], list[int]]:
    """Returns all mentions' spans in the text's order, and the index of each one's candidate."""
    pairs = sorted(
        (mention.span, owner)
        for owner, mentions in enumerate(mentions_by_candidate)
        for mention in mentions
    )
    return [span for span, _ in pairs], [owner for _, owner in pairs]


def _ranks(values: Column) -> Column:
    """Returns, for each value, the number of values that are greater."""
    return len(values) - np.searchsorted(np.sort(values), values, side="right")


def _title_columns(
    title_mentions: _Mentions, spans: list[Span], title: Analysis, keys: list[str]
) -> Columns:
    title_keys = f" {' '.join(title.key(title.spelling(token)) for token in title.tokens)} "
    return {
        "title:is in": np.maximum(
            title_mentions.count, [f" {tag_key} " in title_keys for tag_key in keys]
        ),
        "title:words after": title_mentions.minimum(np.arange(len(spans))[::-1]),
        "title:length": np.full(len(keys), len(spans)),
    }


class _Layout:
    """The position of each occurrence, counted in tokens, sentences and paragraphs."""

    def __init__(self, text: Analysis, tokens: Column) -> None:
        self._text, self._starts = text, [token.start for token in text.tokens]
        breaks = [match.start() for match in re.finditer("\n", text.text)]
        lines = np.searchsorted(breaks, self._starts)
        self.units = {
            "tokens": np.arange(len(self._starts)),
            "sentences": np.array([token.sentence for token in text.tokens], np.intp),
            "paragraphs": np.unique(lines, return_inverse=True)[1],
        }
        self.at = {name: numbers[tokens] for name, numbers in self.units.items()}
        self.into = {
            name: tokens - np.searchsorted(self.units[name], self.at[name])
            for name in ("sentences", "paragraphs")
        }

    def position(self, mentions: _Mentions) -> Columns:
        share = self.at["tokens"] / max(len(self._starts), 1)
        return {
            "position:first": mentions.minimum(share),
            "position:last": mentions.maximum(share),
            "position:first token": mentions.minimum(self.at["tokens"]),
            "position:into sentence": mentions.minimum(self.into["sentences"]),
            "position:into paragraph": mentions.minimum(self.into["paragraphs"]),
        }

    def nearness(self, mentions: _Mentions, offset: int | None, weight: Column) -> Columns:
        split = bisect_left(self._starts, offset or 0)
        is_before = self.at["tokens"] < split
        gaps = {}
        for name, numbers in self.units.items():
            edges = np.concatenate([[0], numbers, [0]])[split : split + 2]
            gaps[name] = np.where(is_before, edges[0] - self.at[name], self.at[name] - edges[1])
        columns = {"share of text before": np.full(len(weight), split / max(len(self._starts), 1))}
        for side, is_on_side in (("before", is_before), ("after", ~is_before)):
            for name, gap in gaps.items():
                columns[f"{name} {side}"] = mentions.minimum(np.where(is_on_side, gap, np.nan))
            columns[f"in paragraph {side}"] = mentions.total(is_on_side & (gaps["paragraphs"] == 0))
            for decay_length in DECAY_LENGTHS_TOKENS:
                columns[f"{decay_length} {side}"] = mentions.total(
                    is_on_side * np.exp(-gaps["tokens"] / decay_length)
                )
        close = (
            columns[f"{DECAY_LENGTHS_TOKENS[-1]} before"]
            + columns[f"{DECAY_LENGTHS_TOKENS[-1]} after"]
        )
        columns["tokens"] = np.fmin(columns["tokens before"], columns["tokens after"])
        columns["count"] = close
        columns["share"] = close / np.maximum(mentions.count, 1)
        columns["weight place"] = _ranks(columns["share"] * weight)
        unknown = np.full(len(weight), np.nan)
        return {
            f"near:{name}": unknown if offset is None else column
            for name, column in columns.items()
        }


def _grammar_columns(
    mentions: _Mentions, text: Analysis, first: Column, last: Column, layout: _Layout
) -> Columns:
    tags = np.array([-1, *(_POS_NUMBER.get(token.pos, -1) for token in text.tokens), -1])
    before, own, after = tags[first], tags[last + 1], tags[last + 2]
    initials = np.array([text.text[token.start] for token in text.tokens], "U1")
    depth = np.cumsum((initials == "(") * 1 - (initials == ")"))
    is_capital = np.char.isupper(initials[first]) & (layout.into["sentences"] > 0)
    return {
        "names:name": mentions.mean(own == NAME),
        "names:capital": mentions.mean(is_capital),
        "names:follows a name": mentions.mean(before == NAME),
        "names:leads a name": mentions.mean(after == NAME),
        "syntax:noun": mentions.mean(own == NOUN),
        "syntax:verb": mentions.mean(own == VERB),
        "syntax:adjective": mentions.mean(own == ADJECTIVE),
        "syntax:follows a determiner": mentions.mean(before == DETERMINER),
        "syntax:follows a preposition": mentions.mean(before == PREPOSITION),
        "syntax:is modified": mentions.mean((before == ADJECTIVE) | (before == NOUN)),
        "syntax:modifies": mentions.mean(after == NOUN),
        "syntax:leads a verb": mentions.mean((after == VERB) | (after == _POS_NUMBER["AUX"])),
        "syntax:ends a clause": mentions.mean(after == PUNCTUATION),
        "syntax:in brackets": mentions.mean(depth[first] > 0),
    }


def _neighbour_columns(
    mentions: _Mentions, layout: _Layout, is_in_title: Column, rarity: Column
) -> Columns:
    """Returns features of each candidate's adjacent words and of its sentences.

    A word often enters a caption together with the word next to it, or with words of its sentence.
    """
    owners, sentences = mentions.owners, layout.at["sentences"]
    are_joined = np.diff(layout.at["tokens"]) == 1

    def beside(values: Column) -> Column:
        maxima = np.zeros(len(owners))
        maxima[1:] = are_joined * values[owners[:-1]]
        maxima[:-1] = np.maximum(maxima[:-1], are_joined * values[owners[1:]])
        return maxima

    def in_sentence(values: Column) -> Column:
        means: Column = np.bincount(sentences, values[owners]) / np.bincount(sentences).clip(1)
        return means[sentences]

    pairs = np.where(are_joined, owners[:-1] * len(rarity) + owners[1:], -1)
    _, which, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    repeats = np.zeros(len(owners))
    repeats[1:] = are_joined * counts[which]
    repeats[:-1] = np.maximum(repeats[:-1], repeats[1:].copy())
    return {
        "company:pair count": mentions.maximum(repeats),
        "company:neighbour count": mentions.maximum(beside(mentions.count)),
        "company:neighbour in title": mentions.mean(beside(is_in_title)),
        "company:neighbour rarity": mentions.mean(beside(rarity)),
        "company:sentence in title": mentions.maximum(in_sentence(is_in_title)),
        "company:sentence rarity": mentions.maximum(in_sentence(rarity)),
        "company:sentence counts": mentions.maximum(in_sentence(np.log1p(mentions.count))),
    }
