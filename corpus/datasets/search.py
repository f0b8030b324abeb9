"""The gallery's search, on FTS5 in SQLite and on a GIN index in PostgreSQL.

The two databases fold accents and split words differently. So both are given words that are
already folded and split, and they find the same items.
"""

import unicodedata
from collections.abc import Iterator

import regex
from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from corpus.models import Item, ItemWords

MAX_WORD_LENGTH = 40
MAX_QUERY_WORDS = 50
# PostgreSQL refuses a vector of more than a megabyte, of which each word's place takes four bytes.
MAX_INDEXED_BYTES = 500_000

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_WORD = regex.compile(rf"({_UNSPACED}+)|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.VERSION1)
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Arabic}])\p{M}+|\p{Cf}")
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})

_MATCHES = {
    "sqlite": "SELECT rowid FROM corpus_itemwords_index WHERE corpus_itemwords_index MATCH %s",
    "postgresql": "SELECT item_id FROM corpus_itemwords "
    "WHERE array_to_tsvector(string_to_array(words, ' ')) @@ %s::tsquery",
}


def entry_for(item: Item) -> ItemWords:
    """Returns an unsaved entry of the index. This is slow enough to be done outside any lock."""
    return ItemWords(item=item, words=indexed_words(item.external_id, item.title, item.text))


def indexed_words(*texts: str) -> str:
    words = " ".join(dict.fromkeys(_words(" ".join(texts))))
    return words.encode()[:MAX_INDEXED_BYTES].decode(errors="ignore").rstrip()


def matching(query: str) -> Q:
    """Selects the items that have a word starting with each of the query's, or it in their id."""
    in_id = Q(external_id__icontains=query)
    words = list(dict.fromkeys(_words(query)))[:MAX_QUERY_WORDS]
    if not words:
        return in_id
    # The words hold only letters and digits, so they cannot break out of their quotes.
    if connection.vendor == "sqlite":
        expression = " AND ".join(f'"{word}"*' for word in words)
    else:
        expression = " & ".join(f"'{word}':*" for word in words)
    return in_id | Q(pk__in=RawSQL(_MATCHES[connection.vendor], [expression]))


def _words(text: str) -> Iterator[str]:
    """Yields words without case and accents. Text without spaces gives its pairs of characters."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)
    for word in _WORD.finditer(unicodedata.normalize("NFC", bare)):
        if unspaced := word[1]:
            yield from (unspaced[start : start + 2] for start in range(len(unspaced)))
        else:
            yield word[0][:MAX_WORD_LENGTH]
