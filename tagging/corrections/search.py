"""One search over a collection's tags, keywords and texts, and what its pictures show.

The best kinds of match are looked up first, and each only as far as the page needs. So the time
that a search takes hardly grows with the collection.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import islice
from operator import and_, or_

import regex
from django.db.models import Max, Min, Q, QuerySet

from corpus.datasets.search import MAX_INDEXED_BYTES, MAX_QUERY_WORDS, Lookup, words_in
from corpus.models import Dataset, ItemWords
from picturable.systems.auto.keywords.matches import PLAINLY_SEEN
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH
from tagging.models import ItemTags, TagWords

# In the index, each word begins with one of these, which says where it is from.
TAGGED, PLAIN, FAINT = "t", "p", "f"
IDS_PER_LOOKUP = 200
CHARACTERS_AROUND = 30

_RUN_OF_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def entry_for(row: ItemTags) -> TagWords:
    key = row.item.key
    sources = [(TAGGED, tag) for tag in (*_own_terms(row), *row.tags)]
    sources += [(PLAIN if match >= PLAINLY_SEEN else FAINT, name) for name, match in _seen(row)]
    words = {source + word for source, name in sources for word in _forms_of(name, key)}
    indexed = " ".join(sorted(words)).encode()[:MAX_INDEXED_BYTES].decode(errors="ignore")
    return TagWords(item_id=row.pk, words=indexed.rstrip())


def _own_terms(row: ItemTags) -> list[str]:
    broader = row.item.metadata.broader if hasattr(row.item, "metadata") else []
    return list(dict.fromkeys([*row.own_keywords, *broader]))


def _seen(row: ItemTags) -> list[tuple[str, float]]:
    """What was suggested and then removed is not in the picture, whatever the model sees."""
    key = row.item.key
    rejected = {key(tag.text) for tag in row.suggested}.difference(map(key, row.tags))
    return [(name, match) for name, match in row.seen.items() if key(name) not in rejected]


@lru_cache(maxsize=50_000)
def _forms_of(name: str, key: Key) -> frozenset[str]:
    return frozenset([*words_in(name), *words_in(key(name))])


class Search:
    """A picture matches if it has each of the query's words, in any of its forms."""

    def __init__(self, dataset: Dataset, query: str) -> None:
        self._dataset, keys = dataset, [Key(code) for code in dataset.languages or [ENGLISH]]
        self._groups: list[set[str]] = []
        for typed in _RUN_OF_LETTERS.findall(query)[:MAX_QUERY_WORDS]:
            words = list(words_in(typed))
            if len(words) == 1:
                self._groups.append(set(words).union(*(_forms_of(typed, key) for key in keys)))
            else:
                # The last character of an unspaced query need not end a word.
                self._groups += [{word} for word in words[:-1][:MAX_QUERY_WORDS]]

    @property
    def condition(self) -> Q:
        """Selects all rows that match, in no order."""
        anywhere = (
            self._in_tags([TAGGED, PLAIN, FAINT], [group]).condition
            | self._in_texts([group]).condition
            for group in self._groups
        )
        return reduce(and_, anywhere) if self._groups else Q(pk__in=[])

    def best_ids(self, rows: QuerySet[ItemTags], count: int) -> list[int]:
        found: dict[int, None] = {}
        for pk in self._ids_in_order(rows) if self._groups else ():
            found[pk] = None
            if len(found) == count:
                break
        return list(found)

    def explained(self, ids: list[int]) -> list[tuple[ItemTags, list[str]]]:
        rows = ItemTags.objects.select_related("item__picture", "item__metadata")
        found = rows.defer("item__metadata__sidecars").in_bulk(ids)
        return [(found[pk], self._why(found[pk])) for pk in ids]

    def _why(self, row: ItemTags) -> list[str]:
        item, key = row.item, row.item.key

        def fitting(names: Iterable[str]) -> list[str]:
            wanted = reduce(or_, self._groups)
            return [name for name in names if not wanted.isdisjoint(_forms_of(name, key))]

        reasons = [
            f"{source}{'s' if len(found) > 1 else ''} {', '.join(f'“{name}”' for name in found)}"
            for source, names in (
                ("your keyword", _own_terms(row)),
                ("the tag", row.tags_beside_own),
            )
            if (found := fitting(names))
        ]
        seen = fitting(name for name, _ in _seen(row))
        for name in seen[:1]:
            how = "seen" if row.seen[name] >= PLAINLY_SEEN else "perhaps seen"
            reasons.append(f"“{name}”, {how} in the picture")
        name = item.file_name if hasattr(item, "metadata") else item.external_id
        texts = {"title": item.title, "text": item.text, "name": name}
        quoted = (f"the {name} “{quote}”" for name in texts if (quote := self._quote(texts[name])))
        return [*reasons, *islice(quoted, 1)]

    def _ids_in_order(self, rows: QuerySet[ItemTags]) -> Iterator[int]:
        items = self._dataset.all_items
        # SQLite finds each of the two at once only if it is asked for alone.
        lowest, highest = (items.aggregate(end=end("pk"))["end"] or 0 for end in (Min, Max))
        lookups = [
            self._in_tags([TAGGED], self._groups),
            self._in_tags([TAGGED, PLAIN], self._groups),
            self._in_texts(self._groups),
            self._in_tags([TAGGED, PLAIN, FAINT], self._groups),
        ]
        for lookup in lookups:
            start = lowest
            while ids := lookup.first_ids(start, highest, IDS_PER_LOOKUP):
                yield from rows.filter(pk__in=ids).order_by("pk").values_list("pk", flat=True)
                start = ids[-1] + 1
        # One word may be in the text, and another in the picture.
        if len(self._groups) > 1:
            yield from rows.filter(self.condition).order_by("pk").values_list("pk", flat=True)

    def _in_tags(self, sources: list[str], groups: list[set[str]]) -> Lookup:
        marked = [[source + word for source in sources for word in group] for group in groups]
        return Lookup(TagWords, marked)

    def _in_texts(self, groups: list[set[str]]) -> Lookup:
        return Lookup(ItemWords, list(map(_with_plurals, groups)))

    def _quote(self, text: str) -> str:
        wanted = _with_plurals(reduce(or_, self._groups))
        runs = _RUN_OF_LETTERS.finditer(text)
        found = next((run for run in runs if not wanted.isdisjoint(words_in(run[0]))), None)
        if found is None:
            return ""
        start, end = max(found.start() - CHARACTERS_AROUND, 0), found.end() + CHARACTERS_AROUND
        before, after = text[start : found.start()], text[found.end() : end]
        before = "…" + before.partition(" ")[2] if start else before
        after = after.rpartition(" ")[0] + "…" if end < len(text) else after
        return " ".join((before + found[0] + after).split())


def _with_plurals(words: set[str]) -> set[str]:
    """The texts are indexed as they are spelt. A prefix would find "cathedral" for "cat"."""
    return {word + ending for word in words for ending in ("", "s", "es")}
