"""The addresses at which a page's picture may be found, and when two addresses mean one thing."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from lxml.html import HtmlElement

from picturable.images.decoding import PICTURE_SUFFIXES

SRCSET_ATTRIBUTES = ("data-srcset", "data-lazy-srcset", "srcset")
SRC_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
# Where a picture comes in several sizes, the largest that the paper's filter admits is preferred.
MAX_WIDTH_PIXELS = 1000
MAX_SOURCES = 20

# An address may hold commas, but no space.
_SRCSET_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)([wx]))?")
_PLACEHOLDER = re.compile(
    r"^data:|placeholder|spacer|blank|lazy|loading|transparent", re.IGNORECASE
)
_SIZE_IN_NAME = re.compile(r"^\d+px-|[-_]\d+x\d+$|@\dx$|-scaled$")
_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_ga|_gl|_hs\w+|(?:fb|g|d|ms|tw|y|tt)clid|[gw]braid|igshid|mkt_tok|cmpid"
    r"|ocid|smid|ref_src|wt[._]mc\w*|at_(?:medium|campaign)|(?:php|j)sessi(?:on)?d",
    re.IGNORECASE,
)


def addresses_of(image: HtmlElement) -> list[str]:
    """Returns a picture's addresses, the best first.

    Lazy-loading attributes come before `src`, which then holds a placeholder.
    """
    plain = [image.get(name, "").strip() for name in SRC_ATTRIBUTES]
    plain = [address for address in plain if address and not address.startswith(("{", "["))]
    width = pixels(image, "width") or MAX_WIDTH_PIXELS / 2
    preferred, too_dense = [], []
    for element in (image, *_sources_of(image)):
        for name in SRCSET_ATTRIBUTES:
            sizes = sorted(_sizes(element.get(name, ""), width))
            preferred += [address for size, address, _ in sizes[::-1] if size <= MAX_WIDTH_PIXELS]
            large = [(address, unit) for size, address, unit in sizes if size > MAX_WIDTH_PIXELS]
            preferred += [address for address, unit in large if unit == "w"]
            # In a srcset of pixel densities, `src` is the implicit 1x candidate.
            too_dense += [address for address, unit in large if unit != "w"]
    found = list(dict.fromkeys([*preferred, *plain, *too_dense]))
    if found[1:] and _is_placeholder(src := image.get("src", "").strip()) and src not in preferred:
        found.remove(src)
    return found


def pixels(image: HtmlElement, side: str) -> int:
    stated = image.get(side, "").strip().removesuffix("px")
    return int(stated) if stated.isdecimal() and len(stated) < 6 else 0


def file_name_in(address: str) -> str:
    return "" if address.startswith("data:") else unquote(_path_in(address).rpartition("/")[2])


def names_a_picture(address: str) -> bool:
    return _path_in(address).casefold().endswith(PICTURE_SUFFIXES)


def picture_key(address: str) -> str:
    """Returns a name that the sizes of one picture usually share."""
    if not names_a_picture(address):
        return address.partition("//")[2] or address
    stem = _SIZE_IN_NAME.sub("", posixpath.splitext(file_name_in(address))[0])
    # A short name or a number, such as "image" or "1200", means something only with its folder.
    is_distinct = len(stem) > 8 and not stem.isdecimal()
    return (
        stem if is_distinct else f"{_path_in(address).partition('//')[2].rpartition('/')[0]}/{stem}"
    )


def page_key(address: str) -> str:
    """Returns a digest that ignores the scheme, "www.", the fragment and tracking parameters."""
    parts = urlsplit(address)
    query = [pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0])]
    host, path = parts.netloc.casefold().removeprefix("www."), unquote(parts.path).rstrip("/")
    plain = f"{host}{path}?{urlencode(sorted(query), errors='replace')}"
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:32]


def _path_in(address: str) -> str:
    return re.split(r"[?#]", address, maxsplit=1)[0]


def _is_placeholder(src: str) -> bool:
    return bool(_PLACEHOLDER.search(file_name_in(src) or src))


def _sources_of(image: HtmlElement) -> list[HtmlElement]:
    holder = next(image.iterancestors("picture"), None)
    # The parser nests each <source> in the one before, as it does not know that they are empty.
    first = [] if holder is None else islice(holder.iter(), 2 * MAX_SOURCES)
    return [one for one in first if one.tag == "source" and "svg" not in one.get("type", "")]


def _sizes(srcset: str, width: float) -> Iterator[tuple[float, str, str]]:
    for address, number, unit in _SRCSET_CANDIDATE.findall(srcset):
        with suppress(ValueError):
            if not address.startswith("data:"):
                yield float(number or 1) * (1 if unit == "w" else width), address, unit
