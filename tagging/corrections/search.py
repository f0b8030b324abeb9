"""One search over a collection's tags, keywords and texts, and what its pictures show.

The best kinds of match are looked up first, and each only as far as the page needs. So the time
that a search takes hardly grows with the collection.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, reduce
from itertools import islice
from operator import and_, or_

import regex
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet

from corpus.datasets.search import MAX_INDEXED_BYTES, MAX_QUERY_WORDS, Lookup, matching, words_in
from corpus.models import Dataset, Item, ItemWords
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
    """A picture matches if it has each of the query's words, in any of its forms.

    If no picture does, words may be the beginnings of words, or a part of an id. Only the tags of
    `rows` are searched, as those of other pictures may be hidden.
    """

    def __init__(self, dataset: Dataset, query: str, rows: QuerySet[ItemTags]) -> None:
        self._dataset, self._query, self._rows = dataset, query, rows.order_by()
        keys = [Key(code) for code in dataset.languages or [ENGLISH]]
        self._groups: list[set[str]] = []
        for typed in _RUN_OF_LETTERS.findall(query)[:MAX_QUERY_WORDS]:
            words = list(words_in(typed))
            if len(words) == 1:
                self._groups.append(set(words).union(*(_forms_of(typed, key) for key in keys)))
            else:
                # The last character of an unspaced query need not end a word.
                self._groups += [{word} for word in words[:-1][:MAX_QUERY_WORDS]]

    @cached_property
    def condition(self) -> Q:
        """Selects all items or rows that match, in no order."""
        if self._has_whole_words:
            return self._by_whole_words
        items = self._dataset.all_items.filter(matching(self._query))
        return Q(pk__in=items.order_by().values("pk"))

    def best_ids(self, items: QuerySet[Item], count: int) -> list[int]:
        if not self._has_whole_words:
            return list(items.filter(self.condition).values_list("pk", flat=True)[:count])
        return self._best_by_whole_words(items, count)

    def explained(self, ids: list[int]) -> list[tuple[Item, list[str]]]:
        """Returns the items, each with why it was found."""
        items = Item.objects.select_related("picture", "metadata", "look_alike")
        found, rows = items.defer("metadata__sidecars").in_bulk(ids), self._rows.in_bulk(ids)
        for pk, row in rows.items():
            row.item = found[pk]
        return [(found[pk], self._why(found[pk], rows.get(pk))) for pk in ids]

    @cached_property
    def _has_whole_words(self) -> bool:
        return bool(self._best_by_whole_words(self._dataset.all_items.filter(is_retired=False), 1))

    @property
    def _by_whole_words(self) -> Q:
        has_shown_tags = Q(Exists(self._rows.filter(pk=OuterRef("pk"))))
        anywhere = (
            (self._in_tags([TAGGED, PLAIN, FAINT], [group]).condition & has_shown_tags)
            | self._in_texts([group]).condition
            for group in self._groups
        )
        return reduce(and_, anywhere)

    def _best_by_whole_words(self, items: QuerySet[Item], count: int) -> list[int]:
        found: dict[int, None] = {}
        for pk in self._ids_in_order(items) if self._groups else ():
            found[pk] = None
            if len(found) == count:
                break
        return list(found)

    def _why(self, item: Item, row: ItemTags | None) -> list[str]:
        if not self._has_whole_words:
            return ["the beginnings of words, or the name"]
        name = item.file_name if hasattr(item, "metadata") else item.external_id
        texts = {"title": item.title, "text": item.text, "name": name}
        quoted = (f"the {name} “{quote}”" for name in texts if (quote := self._quote(texts[name])))
        return [*(self._why_by_tags(row) if row else ()), *islice(quoted, 1)]

    def _why_by_tags(self, row: ItemTags) -> list[str]:
        key = row.item.key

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
        return reasons

    def _ids_in_order(self, among: QuerySet[Item]) -> Iterator[int]:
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
                start = ids[-1] + 1
                if lookup.table is TagWords:
                    ids = list(self._rows.filter(pk__in=ids).values_list("pk", flat=True))
                yield from among.filter(pk__in=ids).order_by("pk").values_list("pk", flat=True)
        # One word may be in the text, and another in the picture.
        if len(self._groups) > 1:
            yield from (
                among.filter(self._by_whole_words).order_by("pk").values_list("pk", flat=True)
            )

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
