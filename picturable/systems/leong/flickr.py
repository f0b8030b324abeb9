"""Flickr picturability (Leong et al., section 5.1 and Algorithm 1).

Where the algorithm, the prose and Table 2 disagree, this follows the table: each distinct word
votes once, only surviving words are rewarded, none votes for itself, and a phrase takes the mean of
its words.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, groupby
from pathlib import Path
from typing import Literal

from pydantic import Field

from picturable.systems.base import PHRASES, RELATED_TAGS, Document, Parameters, System, Training
from picturable.systems.candidates import best_first, candidates_of, phrases_under
from picturable.systems.store import fingerprint
from picturable.text.analysis import Analysis, Span, Token
from picturable.text.indexes.related_tags import RelatedTags, TagAssociations
from picturable.text.languages import UNSPACED_LANGUAGES
from picturable.text.profiles import Profile

MIN_WORD_LENGTH = 3  # The paper calls this alpha.
OWN_WEIGHT = 0.5  # The paper calls this beta.
MAX_LABEL_WORDS = 7


class FlickrParameters(Parameters):
    multiword: Literal["profile", "runs", "lexicon", "none"] = Field(
        default="profile",
        description="Multi-word labels: any run of labels, only those that annotators could pick, "
        "or none. By default, runs where the profile has phrases.",
    )


class Flickr(System[FlickrParameters]):
    name = "flickr"
    summary = "Words that people use as tags on photographs, together with others of the text."
    parameters_type = FlickrParameters

    @cached_property
    def tags(self) -> RelatedTags:
        source: RelatedTags = self.added(RELATED_TAGS)
        return source

    @property
    def uses(self) -> set[str]:
        return {RELATED_TAGS, PHRASES} if self.parameters.multiword == "lexicon" else {RELATED_TAGS}

    @property
    def learns(self) -> bool:
        return RELATED_TAGS not in self.setup.knowledge

    def fit(self, training: Training) -> None:
        def build(folder: Path) -> None:
            TagAssociations.of(_default_tag_sets(training)).save(folder)

        name = f"related-tags-{fingerprint(training.items)}"
        self.tags = TagAssociations.load(self.setup.store.model(name, build))

    def rank(self, document: Document) -> list[str]:
        return [spelling for spelling, _ in self.scores(document)]

    def scores(self, document: Document) -> list[tuple[str, float]]:
        text = document.text
        words = self.profile.candidates(text)
        spellings = list(map(text.spelling, words))
        related: dict[str, frozenset[str]] = {}
        key_of_label = {}
        shortest = 1 if text.language in UNSPACED_LANGUAGES else MIN_WORD_LENGTH
        for spelling in dict.fromkeys(spellings):
            if len(spelling) >= shortest and (tags := self.tags.related(spelling, text.key)):
                key_of_label[spelling] = text.key(spelling)
                related.setdefault(key_of_label[spelling], tags)
        keys = list(map(key_of_label.get, spellings))
        labels = list(compress(words, keys))
        frequency = Counter(filter(None, keys))

        present = {self.tags.entry_for(label, text.key): key for label, key in key_of_label.items()}
        votes = Counter(
            present[entry]
            for word, tags in related.items()
            for entry in tags.intersection(present)
            if present[entry] != word
        )
        score = {word: count * (OWN_WEIGHT + votes[word]) for word, count in frequency.items()}
        return best_first(
            (candidate, sum(map(score.__getitem__, candidate.words)) / len(candidate.words))
            for candidate in candidates_of(text, labels, self._multiword(document, labels)).values()
        )

    def _multiword(self, document: Document, labels: Sequence[Token]) -> list[Span]:
        choice = self.parameters.multiword
        if choice == "none" or (choice == "profile" and not phrases_under(self.profile)):
            return []
        runs = _runs(document.text, labels)
        return sorted(set(document.phrases).intersection(runs) if choice == "lexicon" else runs)


def _runs(text: Analysis, labels: Sequence[Token]) -> Iterator[Span]:
    """Yields runs of labels that are adjacent in the text itself, so never "Species Charles"."""
    for first, label in enumerate(labels):
        for last in range(first + 1, min(first + MAX_LABEL_WORDS, len(labels))):
            if not text.are_joined(labels[last - 1], labels[last]):
                break
            yield Span(label.start, labels[last].end)


def _default_tag_sets(training: Training) -> list[dict[str, str]]:
    """Builds the default source of related tags from the training items.

    Each caption is treated as one photo's tags. If there are no captions, each sentence is.
    """
    words = Profile.CONTENT_WORDS
    captions = [
        caption.key.distinct(words.spellings(caption))
        for caption in (example.caption for example in training.examples())
    ]
    if any(captions):
        return captions
    return [
        text.key.distinct(map(text.spelling, sentence))
        for text in (example.document.text for example in training.examples())
        for _, sentence in groupby(words.candidates(text), lambda token: token.sentence)
    ]
