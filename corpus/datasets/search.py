"""Searching for words, on FTS5 in SQLite and on a GIN index in PostgreSQL.

The two databases fold accents and split words differently. So both are given words that are
already folded and split, and they find the same items.
"""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import regex
from django.db import connection
from django.db.models import Model, Q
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
    "sqlite": "SELECT rowid FROM {table}_index WHERE {table}_index MATCH %s",
    "postgresql": "SELECT item_id FROM {table} "
    "WHERE array_to_tsvector(string_to_array(words, ' ')) @@ %s::tsquery",
}
_MATCHES_IN_ORDER = {
    "sqlite": "{matches} AND rowid BETWEEN %s AND %s ORDER BY rowid LIMIT %s",
    # Left to itself, PostgreSQL would read the table in order, and test every row.
    "postgresql": "WITH found AS MATERIALIZED ({matches}) "
    "SELECT item_id FROM found WHERE item_id BETWEEN %s AND %s ORDER BY item_id LIMIT %s",
}


class Lookup(NamedTuple):
    """Finds the items whose row of a table has one word of every group."""

    table: type[Model]
    groups: Sequence[Collection[str]]
    by_prefix: bool = False

    @property
    def condition(self) -> Q:
        return Q(pk__in=RawSQL(self._statement, [self._expression]))

    def first_ids(self, lowest: int, highest: int, count: int) -> list[int]:
        statement = _MATCHES_IN_ORDER[connection.vendor].format(matches=self._statement)
        with connection.cursor() as cursor:
            cursor.execute(statement, [self._expression, lowest, highest, count])
            return [pk for (pk,) in cursor.fetchall()]

    @property
    def _statement(self) -> str:
        return _MATCHES[connection.vendor].format(table=self.table._meta.db_table)

    @property
    def _expression(self) -> str:
        """The words hold only letters and digits, so they cannot break out of their quotes."""
        is_sqlite = connection.vendor == "sqlite"
        either, both = (" OR ", " AND ") if is_sqlite else (" | ", " & ")
        term, prefix = ('"{}"', "*") if is_sqlite else ("'{}'", ":*")
        term += prefix if self.by_prefix else ""
        return both.join(f"({either.join(map(term.format, group))})" for group in self.groups)


def entry_for(item: Item) -> ItemWords:
    """Returns an unsaved entry of the index. This is slow enough to be done outside any lock."""
    return ItemWords(item=item, words=indexed_words(item.external_id, item.title, item.text))


def indexed_words(*texts: str) -> str:
    words = " ".join(dict.fromkeys(words_in(" ".join(texts))))
    return words.encode()[:MAX_INDEXED_BYTES].decode(errors="ignore").rstrip()


def matching(query: str) -> Q:
    """Selects the items that have a word starting with each of the query's, or it in their id."""
    in_id = Q(external_id__icontains=query)
    groups = [[word] for word in dict.fromkeys(words_in(query))][:MAX_QUERY_WORDS]
    return in_id | Lookup(ItemWords, groups, by_prefix=True).condition if groups else in_id


def words_in(text: str) -> Iterator[str]:
    """Yields words without case and accents. Text without spaces gives its pairs of characters."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)
    for word in _WORD.finditer(unicodedata.normalize("NFC", bare)):
        if unspaced := word[1]:
            yield from (unspaced[start : start + 2] for start in range(len(unspaced)))
        else:
            yield word[0][:MAX_WORD_LENGTH]
