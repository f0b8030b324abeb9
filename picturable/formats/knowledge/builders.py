"""For each kind of knowledge, the one function that builds it from sources into a folder."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from picturable.errors import Refusal
from picturable.formats.jsonl import JSONL_SUFFIXES
from picturable.formats.knowledge import mediawiki
from picturable.formats.knowledge.frequency_lists import read_frequencies
from picturable.formats.knowledge.sources import Sample, Source, check_no_counts
from picturable.formats.knowledge.vocabularies import read_vocabulary
from picturable.text.indexes.lexicon import Lexicon, is_phrase
from picturable.text.indexes.related_tags import TagAssociations
from picturable.text.indexes.vocabulary import Concept, Vocabulary
from picturable.text.keys import Key
from picturable.text.phrases import MAX_WORDS

Builder = Callable[[Iterable[Source], Path, Sample, Key], str]
"""A builder fills the sample, and returns a summary of what it built, such as "1,200 phrases"."""


def build_phrases(sources: Iterable[Source], folder: Path, sample: Sample, key: Key) -> str:
    titles = (title for source in sources for title in _titles(source))
    lexicon = Lexicon.of(sample.of(titles, lambda title: title if is_phrase(title) else ""))
    if not len(lexicon):
        raise Refusal(
            "No phrase of two to seven words was found. Give a MediaWiki dump (.xml), or a list "
            "with one title a line."
        )
    lexicon.save(folder)
    return f"{len(lexicon):,} phrases"


def _titles(source: Source) -> Iterator[str]:
    if mediawiki.is_dump(source):
        for page in mediawiki.pages(source):
            yield page.title
            yield from mediawiki.surface_forms(page.wikitext)
    elif source.suffix in (".csv", ".json", ".jsonl", ".xlsx", ".zip"):
        raise Refusal(f"{source.name} is not a list of titles. Save one title a line, as .txt.")
    else:
        is_long, titles = Counter[bool](), filter(None, _listed_titles(source.lines()))
        # A sorted list of titles begins with numbers, so a sample from all of it decides.
        sample: list[str] = []
        for number, title in enumerate(titles):
            is_long[len(title.split()) > MAX_WORDS] += 1
            sample += [title] if number < 100 or number % 100 == 0 else []
            yield title
        check_no_counts(source.name, sample)
        if is_long[True] > is_long[False]:
            raise Refusal(f"{source.name} is running text, not a list with one title a line.")


def _listed_titles(lines: Iterable[str]) -> Iterator[str]:
    """Yields each line's first tab-separated field, or the titles in Wikimedia's `all-titles`."""
    has_namespaces = False
    for line in lines:
        first, _, rest = line.strip().partition("\t")
        if first == "page_namespace":
            has_namespaces = True
        elif not has_namespaces and first != "page_title":
            # Spreadsheets and R put quotes around text.
            yield first.strip('"')
        elif first == "0":
            yield rest


def build_frequencies(sources: Iterable[Source], folder: Path, sample: Sample, key: Key) -> str:
    counts = read_frequencies(sources, sample, key)
    counts.save(folder)
    return f"{len(counts.containing):,} words in {counts.total:,} documents"


def build_related_tags(sources: Iterable[Source], folder: Path, sample: Sample, key: Key) -> str:
    photos = (tags for source in sources for tags in _photos(source))
    associations = TagAssociations.of(map(key.distinct, sample.of(photos, " + ".join)))
    if not len(associations):
        raise Refusal(
            "No two tags go together on several photos. Give one photo a line, with tabs "
            'between its tags, or JSON Lines with a list of "tags".'
        )
    associations.save(folder)
    return f"{len(associations):,} tags"


def _photos(source: Source) -> Iterator[list[str]]:
    if source.suffix in JSONL_SUFFIXES:
        for where, row in source.json_rows():
            if not isinstance(tags := row.get("tags"), list):
                raise Refusal(f'{where} has no list of "tags".')
            yield list(map(str, tags))
    else:
        is_number = Counter[bool]()
        for line in source.lines():
            # No tag has a comma or a semicolon, so a spreadsheet may have used any of the three.
            tags = re.split("[\t,;]", line)
            is_number.update(tag.strip('" ').isdecimal() for tag in tags if tag.strip())
            yield tags
        # Years are common tags, but even a table with one column of counts is half numbers.
        if is_number[True] > is_number.total() / 3:
            raise Refusal(f"{source.name} is a table of numbers, not one photo's tags a line.")


def build_concepts(sources: Iterable[Source], folder: Path, sample: Sample, key: Key) -> str:
    from picturable.text.indexes.concepts import Concepts, build_index

    texts = (text for source in sources for text in _articles(source))
    articles = build_index(((text, key) for text in sample.of(texts, str)), folder)
    if not articles:
        raise Refusal("No article with any words was found.")
    return f"{len(Concepts(folder)):,} words in {articles:,} articles"


def _articles(source: Source) -> Iterator[str]:
    if mediawiki.is_dump(source):
        for page in mediawiki.pages(source):
            if not page.is_redirect:
                yield f"{page.title}\n{mediawiki.plain_text(page.wikitext)}"
    elif source.suffix in JSONL_SUFFIXES:
        for where, row in source.json_rows():
            if not isinstance(row.get("text"), str):
                raise Refusal(f'{where} has no "text". It has: {", ".join(row)}.')
            yield f"{row.get('title') or ''}\n{row['text']}"
    else:
        raise Refusal(f"{source.name} must be a MediaWiki dump (.xml) or JSON Lines (.jsonl).")


def build_vocabulary(sources: Iterable[Source], folder: Path, sample: Sample, key: Key) -> str:
    concepts: list[Concept] = []
    for source in sources:
        shift = len(concepts)
        concepts += [
            concept._replace(broader=None if concept.broader is None else concept.broader + shift)
            for concept in read_vocabulary(source)
        ]
    vocabulary = Vocabulary(concepts)
    terms = vocabulary.for_texts_in(key.language)
    for label in islice(terms.labels.values(), sample.SIZE):
        sample.add(" > ".join(terms.path_of(label)))
    vocabulary.save(folder)
    return f"{len(terms.labels):,} terms"


BUILDERS: dict[str, Builder] = {
    "frequencies": build_frequencies,
    "related-tags": build_related_tags,
    "concepts": build_concepts,
    "phrases": build_phrases,
    "vocabulary": build_vocabulary,
}
