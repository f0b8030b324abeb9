"""Training texts and captions as bags of words (Feng and Lapata 2010, section 6)."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray
from pydantic import Field

from picturable.errors import Refusal
from picturable.sparse import sparse_rows
from picturable.systems.base import Example, Parameters, Training
from picturable.systems.store import Store, fingerprint
from picturable.systems.topic_models.sizes import Size
from picturable.text.analysis import Analysis
from picturable.text.profiles import NOUNS, Profile

Floats = NDArray[np.floating]

PAPER_MIN_COUNT = 5
# With "auto", the minimum count is `min(PAPER_MIN_COUNT, 1 + items // ITEMS_PER_COUNT)`.
ITEMS_PER_COUNT = 25


class WordParameters(Parameters):
    min_count: Size = Field(
        default="auto",
        description="How often a word must occur in training. With auto, the paper's 5, or fewer "
        "under 100 items.",
    )


class Word(NamedTuple):
    spelling: str
    is_noun: bool
    key: str


def content_words(*texts: Analysis) -> list[Word]:
    return [
        Word(spelling := text.spelling(token), token.pos in NOUNS, text.key(spelling))
        for text in texts
        for token in Profile.CONTENT_WORDS.candidates(text)
    ]


class Vocabulary:
    def __init__(self, words: Sequence[Word]) -> None:
        """Each of `words` represents all the words that share its key."""
        self.spellings = [word.spelling for word in words]
        self.numbers = {word.key: number for number, word in enumerate(words)}
        self._is_noun = np.array([word.is_noun for word in words], bool)

    def __len__(self) -> int:
        return len(self.spellings)

    def counts(self, *texts: Analysis) -> Floats:
        """Returns how often each word of the vocabulary occurs in the texts."""
        keys = (word.key for word in content_words(*texts))
        known = np.array(
            [self.numbers[word_key] for word_key in keys if word_key in self.numbers], int
        )
        return np.bincount(known, minlength=len(self)).astype(np.float32)

    def admits(self, profile: Profile) -> NDArray[np.bool_]:
        return np.ones(len(self), bool) if profile is Profile.CONTENT_WORDS else self._is_noun

    def best_first(self, scores: Floats, profile: Profile) -> Iterator[str]:
        order = np.argsort(-scores, kind="stable")
        for number in order[(self.admits(profile) & (scores > 0))[order]]:
            yield self.spellings[number]

    def top_words(self, word_given_topic: Floats, count: int) -> list[list[tuple[str, float]]]:
        """Returns each topic's top words.

        Rows past the vocabulary are visual terms, and are skipped.
        """
        return [
            [(self.spellings[n], float(column[n])) for n in np.argsort(-column)[:count]]
            for column in word_given_topic[: len(self)].T
        ]


class Bags(NamedTuple):
    """The word counts of the training captions and texts, with a row for each training item."""

    name: str
    vocabulary: Vocabulary
    captions: scipy.sparse.csr_array
    texts: scipy.sparse.csr_array

    @classmethod
    def of(cls, training: Training, parameters: WordParameters, store: Store) -> Self:
        labels = "captions" if training.gold_is_captions else training.gold
        name = f"words-{fingerprint(training.items, labels, parameters.min_count)}"
        folder = store.model(name, lambda folder: _build(training, parameters, folder))
        words = list(map(Word._make, json.loads((folder / "words.json").read_bytes())))
        captions, texts = (
            scipy.sparse.csr_array(scipy.sparse.load_npz(folder / f"{part}.npz"))
            for part in ("captions", "texts")
        )
        return cls(name, Vocabulary(words), captions, texts)

    @property
    def items(self) -> int:
        return int(self.texts.shape[0])

    @property
    def documents(self) -> scipy.sparse.csr_array:
        return scipy.sparse.csr_array(self.captions + self.texts)

    def require_captions(self, system: str) -> None:
        if not self.captions.nnz:
            raise Refusal(
                f"{system} learns from captions or gold tags, and the training items have none "
                "that occur often enough. Set min_count to 1, or cross-validate.",
                field="parameters",
            )


def _build(training: Training, parameters: WordParameters, folder: Path) -> None:
    seen: Counter[Word] = Counter()
    bags: dict[str, list[Counter[str]]] = {"captions": [], "texts": []}
    for example in training.examples():
        text = content_words(example.document.title, example.document.text)
        for part, words in (("captions", _caption(example, training)), ("texts", text)):
            seen.update(words)
            bags[part].append(Counter(word.key for word in words))

    by_size = min(PAPER_MIN_COUNT, 1 + len(bags["texts"]) // ITEMS_PER_COUNT)
    kept = _commonest_forms(
        seen, by_size if parameters.min_count == "auto" else parameters.min_count
    )
    (folder / "words.json").write_text(json.dumps(kept))
    numbers = Vocabulary(kept).numbers
    for part, rows in bags.items():
        scipy.sparse.save_npz(folder / f"{part}.npz", sparse_rows(rows, numbers), compressed=False)


def _caption(example: Example, training: Training) -> list[Word]:
    """Returns an item's gold tags if annotators gave any, and otherwise its caption's words."""
    if training.gold_is_captions or not example.votes:
        return content_words(example.caption)
    key = example.document.key
    return [Word(tag, is_noun=True, key=key(tag)) for tags in example.votes for tag in tags]


def _commonest_forms(seen: Counter[Word], min_count: int) -> list[Word]:
    totals: Counter[str] = Counter()
    forms: dict[str, Word] = {}
    for word, count in seen.most_common():
        totals[word.key] += count
        forms.setdefault(word.key, word)
    return [
        forms[word_key]
        for word_key, count in totals.most_common()
        if word_key and count >= min_count
    ]
