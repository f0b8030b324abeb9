"""Passing any tagger's tags through a vocabulary and a block list."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from picturable.errors import Refusal
from picturable.systems.base import MAX_TAGS, Tag
from picturable.text.indexes.vocabulary import Chooser, Terms, Vocabulary
from picturable.text.keys import Key

# In these languages a phrase begins with its main noun. In the others it ends with it.
HEAD_FIRST_LANGUAGES = frozenset({"ca", "es", "fr", "it", "pl", "pt", "ro"})
# A tagger is asked for this many times the tags that are wanted, as the filter drops some.
DEPTH, STRICT_DEPTH = 2, 5


def check_strict_mode(*, is_strict: bool, has_vocabulary: bool) -> None:
    if is_strict and not has_vocabulary:
        raise Refusal("Strict mode needs a vocabulary.")


@dataclass(frozen=True)
class TagFilter:
    vocabulary: Vocabulary | None = None
    is_strict: bool = False
    """Whether a tag that is no term of the vocabulary is dropped."""
    blocked: frozenset[str] = field(default_factory=frozenset)

    def __post_init__(self) -> None:
        check_strict_mode(is_strict=self.is_strict, has_vocabulary=bool(self.vocabulary))

    @property
    def is_empty(self) -> bool:
        return not self.vocabulary and not self.blocked

    def depth(self, k: int) -> int:
        """Returns how many tags to ask a tagger for, so that `k` are left."""
        if self.is_empty:
            return k
        return max(k, min(k * (STRICT_DEPTH if self.is_strict else DEPTH), MAX_TAGS))

    def apply(self, tags: Iterable[Tag], language: str, k: int) -> list[Tag]:
        return list(islice(tags if self.is_empty else self._allowed(tags, Key(language)), k))

    def keywords(
        self, tags: Sequence[str], language: str, choose: Chooser | None = None
    ) -> list[tuple[str, ...]]:
        """Returns each tag after its broader terms."""
        terms = self.terms(language)
        return [terms.path_of(tag, choose) if terms else (tag,) for tag in tags]

    def terms(self, language: str) -> Terms | None:
        return self.vocabulary.for_texts_in(language) if self.vocabulary else None

    def _allowed(self, tags: Iterable[Tag], key: Key) -> Iterator[Tag]:
        terms, blocked, given = self.terms(key.language), _keys(self.blocked, key), set()
        for tag in tags:
            label = self._label_for(tag, terms, key.language) if terms else None
            text = label or tag.text
            is_blocked = not blocked.isdisjoint([key(tag.text), key(text)])
            if is_blocked or key(text) in given or (self.is_strict and not label):
                continue
            given.add(key(text))
            origin = [] if key(text) == key(tag.text) else [f"the term for “{tag.text}”"]
            yield tag._replace(text=text, reasons=[*origin, *tag.reasons] or tag.reasons)

    def _label_for(self, tag: Tag, terms: Terms, language: str) -> str | None:
        """In strict mode, "steam engine" falls back on "engine". A name never falls back.

        Nor does a tag with a kind, whose tagger gives the head itself where that is true.
        """
        words, forms = tag.text.split(), [tag.text]
        if self.is_strict and tag.text[:1].islower() and not tag.kind:
            is_head_first = language in HEAD_FIRST_LANGUAGES
            cuts = range(1, len(words))
            forms += [" ".join(words[:-cut] if is_head_first else words[cut:]) for cut in cuts]
        return next(filter(None, map(terms.label_for, forms)), None)


NO_FILTER = TagFilter()


@lru_cache(maxsize=32)
def _keys(spellings: frozenset[str], key: Key) -> frozenset[str]:
    return frozenset(map(key, spellings))
