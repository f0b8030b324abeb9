"""Explicit Semantic Analysis (Gabrilovich and Markovitch 2007): the `concepts` kind of knowledge.

A word's vector holds the word's tf*idf in each article. The index stores these vectors one after
another in memory-mapped files. Only a word's strongest articles keep their weight. The other
articles stay with a weight of zero, so the number of articles that contain a word or a pair of
words is exact.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import regex
from icu4py.breakers import WordBreaker
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picturable.text.indexes.hashes import hash_of, places_in
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{0,29}(?:-?[\p{L}\p{M}]{1,30}){1,4}")
# A word keeps the weights of its `max(STRONGEST_AT_LEAST, STRONGEST_SHARE * articles)` strongest
# articles. Without pruning, any two common words look alike. The values were chosen on the dev
# split of the textbook corpus.
STRONGEST_AT_LEAST = 50
STRONGEST_SHARE = 0.004


class Concepts:
    def __init__(self, folder: Path) -> None:
        self._words, self._starts, self._articles, self._weights = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("words", "starts", "articles", "weights")
        )

    def __len__(self) -> int:
        return len(self._words)

    def compare(self, keys: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Returns two word-by-word matrices: the number of articles with both words, and the
        cosine.

        The diagonal of the first matrix is each word's own article count. An unknown word has only
        zeros.
        """
        entries = [
            slice(*self._starts[place : place + 2]) if place >= 0 else slice(0)
            for place in places_in(self._words, keys)
        ]
        articles = [self._articles[entry] for entry in entries]
        width = 1 + max((int(ids[-1]) for ids in articles if len(ids)), default=0)
        weights = [self._weights[entry] for entry in entries]
        return _shared_counts(articles, width), _cosines(articles, weights, width)


def _shared_counts(articles: Sequence[NDArray[np.int32]], width: int) -> NDArray[np.float64]:
    """Counts the articles that each pair of words shares.

    Common words share thousands of articles, so bit sets are used to count 64 articles at a time.
    """
    bits = np.empty((len(articles), (width + 63) // 64), np.uint64)
    # The buffer is reused, because allocating it costs more than the sums do.
    both = np.empty_like(bits)
    counts = np.zeros((len(articles), len(articles)))
    for word, word_articles in enumerate(articles):
        is_in = np.zeros(64 * bits.shape[1], np.bool_)
        is_in[word_articles.astype(np.intp)] = True
        bits[word] = np.packbits(is_in).view(np.uint64)
        np.bitwise_and(bits[: word + 1], bits[word], out=both[: word + 1])
        shared = np.bitwise_count(both[: word + 1]).sum(axis=1, dtype=np.uint32)
        counts[word, : word + 1] = counts[: word + 1, word] = shared
    return counts


def _cosines(
    articles: Sequence[NDArray[np.int32]], weights: Sequence[NDArray[np.float32]], width: int
) -> NDArray[np.float64]:
    kept = [np.flatnonzero(vector > 0) for vector in weights]
    values, columns = (
        np.concatenate([vector[places] for vector, places in zip(parts, kept, strict=True)])
        for parts in (weights, articles)
    )
    starts = np.cumsum([0, *map(len, kept)])
    vectors = csr_array((values.astype(float), columns, starts), shape=(len(kept), width))
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(np.diag(products))
    cosines: NDArray[np.float64] = products / np.maximum(np.outer(lengths, lengths), 1e-300)
    return cosines


def build_index(texts: Iterable[tuple[str, Key]], folder: Path) -> int:
    """Builds the index, and returns the number of articles. Only the vocabulary is held in memory.

    The first pass writes each article's word counts to a scratch file. Once the document
    frequencies are known, the second pass weights the counts and writes them into the index.
    """
    with TemporaryFile(dir=folder) as scratch:
        keys, sizes = _count_words(texts, scratch)
        frequency = np.zeros(len(keys), np.int64)
        for words, _ in _read_counts(scratch, sizes):
            frequency[words] += 1
        idf = np.log((len(sizes) + 1) / frequency)

        hashes = np.fromiter(map(hash_of, keys), np.uint64)
        order = np.argsort(hashes)
        starts = np.concatenate([[0], np.cumsum(frequency[order])])
        np.save(folder / "words.npy", hashes[order])
        np.save(folder / "starts.npy", starts)
        shape = (int(starts[-1]),)
        articles = open_memmap(folder / "articles.npy", "w+", np.int32, shape)
        weights = open_memmap(folder / "weights.npy", "w+", np.float32, shape)
        next_slot = starts[np.argsort(order)]
        for article, (words, counts) in enumerate(_read_counts(scratch, sizes)):
            tfidf = (1 + np.log(counts)) * idf[words]
            # Scaling to unit length keeps a long article from outweighing a short article.
            articles[next_slot[words]], weights[next_slot[words]] = (
                article,
                tfidf / np.linalg.norm(tfidf),
            )
            next_slot[words] += 1
        _prune(starts, weights, max(STRONGEST_AT_LEAST, int(STRONGEST_SHARE * len(sizes))))
        articles.flush()
        weights.flush()
    return len(sizes)


def _prune(starts: NDArray[np.int64], weights: NDArray[np.float32], keep: int) -> None:
    for word in np.flatnonzero(np.diff(starts) > keep):
        vector = weights[starts[word] : starts[word + 1]]
        vector[np.argsort(-vector, kind="stable")[keep:]] = 0


def _count_words(
    texts: Iterable[tuple[str, Key]], scratch: IO[bytes]
) -> tuple[list[str], list[int]]:
    """Writes each article's word counts to `scratch`.

    Returns the keys in the order of their numbers, and each article's number of distinct keys.
    """
    number_of_key: dict[str, int] = {}
    numbers_by_language: dict[Key, dict[str, int]] = {}
    sizes = []
    for text, key in texts:
        spellings = Counter(_words(text.lower(), key.language))
        number_of_word = numbers_by_language.setdefault(key, {})
        for word in spellings:
            if word not in number_of_word:
                number_of_word[word] = number_of_key.setdefault(key(word), len(number_of_key))
        if spellings:
            numbers = np.fromiter(map(number_of_word.__getitem__, spellings), np.int32)
            words, forms = np.unique(numbers, return_inverse=True)
            counts = np.bincount(forms, np.fromiter(spellings.values(), np.int32))
            scratch.write(np.array([words, counts], np.int32).tobytes())
            sizes.append(len(words))
    return list(number_of_key), sizes


def _words(text: str, language: str) -> Iterable[str]:
    if language in UNSPACED_LANGUAGES:
        return (word for word in WordBreaker(text, language) if word[0].isalpha())
    return _WORD.findall(text)


def _read_counts(scratch: IO[bytes], sizes: Iterable[int]) -> Iterator[NDArray[np.int32]]:
    scratch.seek(0)
    for size in sizes:
        yield np.frombuffer(scratch.read(8 * size), np.int32).reshape(2, size)
