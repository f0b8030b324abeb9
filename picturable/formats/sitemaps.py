"""The pages of a sitemap (sitemaps.org): XML, text, RSS or Atom, gzipped or not, or an index."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

from lxml import etree

from picturable.errors import Refusal, Rejection
from picturable.formats.pages.sites import resolve_url

MAX_BYTES = 52_428_800  # The sitemap protocol sets this limit.
MAX_SITEMAPS = 1000


def pages_of(address: str, get: Callable[[str], bytes]) -> Iterator[str | Rejection]:
    """Yields the pages' addresses, and a rejection for each sitemap of an index that fails."""
    sitemaps = [address]
    for sitemap in sitemaps:
        try:
            pages, children = _read(_unpacked(get(sitemap), sitemap), sitemap)
        except Refusal as refusal:
            if sitemap == address:
                raise
            yield Rejection.of(sitemap, refusal)
            continue
        yield from pages
        sitemaps += [child for child in children[: MAX_SITEMAPS + 1] if child not in sitemaps]
        if len(sitemaps) > MAX_SITEMAPS:
            raise Refusal(f"{address} leads to over {MAX_SITEMAPS:,} sitemaps. Name one of them.")


def _read(content: bytes, address: str) -> tuple[list[str], list[str]]:
    """Returns a sitemap's pages, and the sitemaps that it lists."""
    content = content.removeprefix(b"\xef\xbb\xbf").strip()
    if not content.startswith(b"<"):
        return content.decode(errors="replace").split(), []
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        root = None
    if root is None or etree.QName(root).localname == "html":
        raise Refusal(f"{address} is not a sitemap or a feed.")
    links = _texts(root, ".//{*}item/{*}link") + [
        link.get("href", "")
        for link in root.iterfind("{*}entry/{*}link")
        if link.get("rel", "alternate") == "alternate"
    ]
    pages = _texts(root, "{*}url/{*}loc")
    for link in filter(None, links):
        with suppress(Refusal):
            pages.append(resolve_url(address, link))
    return pages, list(dict.fromkeys(_texts(root, "{*}sitemap/{*}loc")))


def _texts(root: etree._Element, path: str) -> list[str]:
    return [element.text.strip() for element in root.iterfind(path) if element.text]


def _unpacked(content: bytes, address: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Refusal(f"{address} is damaged.") from None
    if len(content) > MAX_BYTES:
        raise Refusal(f"{address} unpacks to over 50 MB.")
    return content
