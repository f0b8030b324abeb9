"""Reading a MediaWiki XML dump, one page at a time."""

import html
import re
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from picturable.errors import Refusal
from picturable.formats.knowledge.sources import Source

# Letters straight after a link are part of its text, as in [[steam engine]]s.
_LINK = re.compile(r"\[\[(?P<target>[^\[\]|]*)(?:\|(?P<label>[^\[\]]*))?\]\](?P<trail>[a-z]*)")
# This matches "File:Dog.jpg" and "fr:Chien", but not "Star Trek: Voyager".
_OUTSIDE_ARTICLES = re.compile(r"\s*:?(?:[\w -]+:\S|(?:file|image|category)\s*:)", re.IGNORECASE)
_MARKUP = re.compile(r"'{2,}|<[^<>]*>")
_UNREAD = re.compile(
    r"<!--.*?(?:-->|$)|<(ref|math|nowiki)\b[^<>]*(?<!/)>.*?(?:</\1>|$)", re.DOTALL | re.IGNORECASE
)
# These are addresses, tables' attributes, and the options of pictures whose captions have links.
_LAYOUT = re.compile(r'https?://[^\s\]]+|\b\w+ ?= ?"[^"\n]*"|\[\[(?:[^\[\]|]*\|)+')


class Page(NamedTuple):
    title: str
    is_redirect: bool
    wikitext: str


def is_dump(source: Source) -> bool:
    """Whether the source is an XML dump, or a part such as `pages-articles1.xml-p1p41242.bz2`."""
    return source.suffix.startswith(".xml")


def pages(source: Source) -> Iterator[Page]:
    """Yields articles and their redirects, and skips talk pages, templates and categories."""
    with source.reading() as file:
        try:
            for element in _page_elements(file, source.name):
                source.tick()
                if element.findtext("{*}ns", "0").strip() == "0":
                    texts = element.findall("{*}revision/{*}text")
                    yield Page(
                        element.findtext("{*}title", ""),
                        element.find("{*}redirect") is not None,
                        (texts[-1].text or "") if texts else "",
                    )
        except ParseError as error:
            raise Refusal(f"{source.name} is not well-formed XML: {error}.") from None


def _page_elements(file: IO[bytes], name: str) -> Iterator[Element]:
    events = iterparse(file, events=("start", "end"))
    _, root = next(events)
    if not root.tag.endswith("mediawiki"):
        raise Refusal(f"{name} is XML, but not a MediaWiki dump.")
    for event, element in events:
        if event == "end" and element.tag.rpartition("}")[2] == "page":
            yield element
            root.clear()


def plain_text(wikitext: str) -> str:
    """Returns an article's words, which are only counted, so some punctuation of the markup stays.

    A full parser would take hours over a dump.
    """
    text = _without_templates(_UNREAD.sub(" ", wikitext))
    text = _LINK.sub(_shown_text, text)
    return html.unescape(_MARKUP.sub("", _LAYOUT.sub(" ", text)))


def _without_templates(wikitext: str) -> str:
    kept, depth = [], 0
    for piece in re.split(r"(\{\{|\}\})", wikitext):
        if piece in ("{{", "}}"):
            depth = max(0, depth + (1 if piece == "{{" else -1))
        elif not depth:
            kept.append(piece)
    return " ".join(kept)


def _shown_text(link: re.Match[str]) -> str:
    # A picture's caption is the last of its options.
    label = (link["label"] or "").rpartition("|")[2]
    target = "" if _OUTSIDE_ARTICLES.match(link["target"]) else link["target"]
    return (label or target) + link["trail"]


def surface_forms(wikitext: str) -> Iterator[str]:
    """Yields the target title and the anchor text of each link to an article."""
    for link in _LINK.finditer(wikitext):
        target = link["target"].partition("#")[0]
        if not _OUTSIDE_ARTICLES.match(target):
            yield html.unescape(target)
            yield html.unescape(_MARKUP.sub("", (link["label"] or target) + link["trail"]))
