"""Finding the address and the caption of a page's `img` elements."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lxml.html import HtmlElement

SRCSET_ATTRIBUTES = ("data-srcset", "data-lazy-srcset", "srcset")
SRC_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
# Where a picture comes in several sizes, the largest that the paper's filter admits is taken.
MAX_WIDTH_PIXELS = 1000
ICON_PIXELS = 50
MAX_CAPTION_ANCESTORS = 4
# A class such as “has-captions” may be on a whole article, so a caption must also be short.
CAPTIONS = (
    ".//figcaption | .//*[contains(@class, 'caption') or contains(@class, 'gallerytext')]"
    "[not(self::body or self::main or self::article or descendant-or-self::img)]"
    "[string-length(normalize-space()) < 1000]"
)

# An address may hold commas, but no space.
_SRCSET_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)([wx]))?")


def source_of(image: HtmlElement) -> str | None:
    """Returns the picture's address.

    Lazy-loading attributes are preferred, because `src` then holds a placeholder.
    """
    holder = next(image.iterancestors("picture"), None)
    sources = [] if holder is None else holder.xpath(".//source[not(contains(@type, 'svg'))]")
    plain = next(filter(None, (image.get(name, "").strip() for name in SRC_ATTRIBUTES)), None)
    width = _pixels(image, "width") or MAX_WIDTH_PIXELS / 2
    for element in (image, *sources):
        for name in SRCSET_ATTRIBUTES:
            sizes = dict(_candidates(element.get(name, ""), width))
            if fitting := [size for size in sizes if size <= MAX_WIDTH_PIXELS]:
                return sizes[max(fitting)]
            if sizes:
                # In a srcset of pixel densities, `src` is the implicit 1x candidate.
                is_dense = (
                    plain and not plain.startswith("data:") and "w" not in _units(element, name)
                )
                return plain if is_dense else sizes[min(sizes)]
    return plain


def is_icon(image: HtmlElement) -> bool:
    """Whether the picture's stated size is tiny.

    A lazily loaded picture never counts as an icon, because it may state its placeholder's size.
    """
    is_lazy = any(name.startswith("data-") and "src" in name for name in image.attrib)
    return not is_lazy and any(
        0 < _pixels(image, side) < ICON_PIXELS for side in ("width", "height")
    )


def caption_of(image: HtmlElement) -> str:
    """Returns the caption in the picture's nearest ancestor that has one.

    A caption that belongs to another picture is ignored.
    """
    for box in islice(image.iterancestors(), MAX_CAPTION_ANCESTORS):
        others = {source_of(other) for other in box.iter("img") if not is_icon(other)}
        if box.tag in ("body", "main", "article") or (len(others) > 2 and box.tag != "figure"):
            break
        for caption in box.xpath(CAPTIONS):
            owner = next(
                ancestor for ancestor in caption.iterancestors() if ancestor.xpath(".//img")
            )
            if owner is box and (text := text_of(caption)):
                return text
        if box.tag == "figure":
            break
    return ""


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def _candidates(srcset: str, width: float) -> Iterator[tuple[float, str]]:
    for address, number, unit in _SRCSET_CANDIDATE.findall(srcset):
        with suppress(ValueError):
            if not address.startswith("data:"):
                yield float(number or 1) * (1 if unit == "w" else width), address


def _units(element: HtmlElement, name: str) -> set[str]:
    return {unit for _, _, unit in _SRCSET_CANDIDATE.findall(element.get(name, ""))}


def _pixels(image: HtmlElement, side: str) -> int:
    stated = image.get(side, "").strip().removesuffix("px")
    return int(stated) if stated.isdecimal() and len(stated) < 6 else 0
