"""The pages of a sitemap (sitemaps.org): XML or plain text, gzipped or not, or an index of them."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator

from lxml import etree

from picturable.errors import Refusal

MAX_BYTES = 52_428_800  # The sitemap protocol sets this limit.
MAX_SITEMAPS = 1000


def pages_of(address: str, get: Callable[[str], bytes]) -> Iterator[str]:
    sitemaps = [address]
    for sitemap in sitemaps:
        content = _unpacked(get(sitemap), sitemap).removeprefix(b"\xef\xbb\xbf").strip()
        if not content.startswith(b"<"):
            yield from content.decode(errors="replace").split()
            continue
        try:
            root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError:
            raise Refusal(f"{sitemap} is not a sitemap.") from None
        yield from _locations(root, "url")
        sitemaps += [child for child in _locations(root, "sitemap") if child not in sitemaps]
        if len(sitemaps) > MAX_SITEMAPS:
            raise Refusal(f"{address} leads to over {MAX_SITEMAPS:,} sitemaps. Name one of them.")


def _locations(root: etree._Element, kind: str) -> list[str]:
    return [loc.text.strip() for loc in root.iterfind(f"{{*}}{kind}/{{*}}loc") if loc.text]


def _unpacked(content: bytes, address: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Refusal(f"{address} is damaged.") from None
    if len(content) > MAX_BYTES:
        raise Refusal(f"{address} unpacks to over 50 MB.")
    return content
