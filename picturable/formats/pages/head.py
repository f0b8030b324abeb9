"""What a page states about itself, in its head and in JSON-LD."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from picturable.formats.pages.markup import names_of, text_of

PICTURE_PROPERTIES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
ARTICLE_TYPES = ("Article", "BlogPosting", "Recipe", "Report", "Review", "WebPage")
MAX_NAME_LENGTH = 100


class Head(NamedTuple):
    pictures: list[str]
    """The addresses of the picture that stands for the page."""
    canonical: str
    authors: set[str]


def read_head(root: HtmlElement) -> Head:
    meta = [
        (
            (element.get("property") or element.get("name", "")).casefold(),
            element.get("content", "").strip(),
        )
        for element in root.iter("meta")
    ]
    articles = list(_articles(root))
    pictures = [content for name, content in meta if name in PICTURE_PROPERTIES]
    pictures += [address for one in articles for address in _strings(one.get("image"), "url")]
    authors = {content for name, content in meta if name in ("author", "article:author")}
    authors |= {name for one in articles for name in _strings(one.get("author"), "name")}
    authors |= {text_of(link)[:MAX_NAME_LENGTH] for link in root.iter("a") if _names_author(link)}
    canonical = root.xpath("//link[@rel='canonical']/@href")
    canonical += [content for name, content in meta if name == "og:url"]
    return Head(
        list(dict.fromkeys(filter(None, pictures))), next(iter(canonical), "").strip(), authors
    )


def _names_author(link: HtmlElement) -> bool:
    return "author" in f"{link.get('rel', '')} {names_of(link)}"


def _articles(root: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            data = json.loads(script, strict=False)
            for thing in _listed(data.get("@graph", data) if isinstance(data, dict) else data):
                if isinstance(thing, dict) and any(
                    kind.endswith(ARTICLE_TYPES) for kind in _strings(thing.get("@type"), "")
                ):
                    yield thing


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strings(value: Any, field: str) -> list[str]:
    """JSON-LD gives a value as text, as an object that has it in a field, or as a list of those."""
    values = (one.get(field) if isinstance(one, dict) else one for one in _listed(value))
    return [one.strip() for one in values if isinstance(one, str)]
