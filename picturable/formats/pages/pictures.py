"""A page's picture elements: the address that each stands for, and its caption."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lxml.html import HtmlElement

LAZY_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
# Of several sizes, the largest that the paper's rule admits.
WIDEST_WANTED = 1000
ICON_PIXELS = 50
CAPTION_LEVELS = 4
# A class such as “has-captions” may be on a whole article, so a caption is known by its length too.
CAPTIONS = (
    ".//figcaption | .//*[contains(@class, 'caption') or contains(@class, 'gallerytext')]"
    "[not(self::body or self::main or self::article or descendant-or-self::img)]"
    "[string-length(normalize-space()) < 1000]"
)

# An address may hold commas, but no space.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)([wx]))?")


def source_of(image: HtmlElement) -> str | None:
    """Lazy attributes come first, as `src` then holds a placeholder."""
    holder = next(image.iterancestors("picture"), None)
    sources = [] if holder is None else holder.xpath(".//source[not(contains(@type, 'svg'))]")
    plain = next(filter(None, (image.get(name, "").strip() for name in LAZY_SOURCES)), None)
    width = _pixels(image, "width") or WIDEST_WANTED / 2
    for element in (image, *sources):
        for name in LAZY_SETS:
            sizes = dict(_candidates(element.get(name, ""), width))
            if fitting := [size for size in sizes if size <= WIDEST_WANTED]:
                return sizes[max(fitting)]
            if sizes:
                # `src` is the set's unlisted 1x.
                is_dense = (
                    plain and not plain.startswith("data:") and "w" not in _units(element, name)
                )
                return plain if is_dense else sizes[min(sizes)]
    return plain


def is_icon(image: HtmlElement) -> bool:
    """By its stated size. A lazy picture may state that of its placeholder."""
    is_lazy = any(name.startswith("data-") and "src" in name for name in image.attrib)
    return not is_lazy and any(
        0 < _pixels(image, side) < ICON_PIXELS for side in ("width", "height")
    )


def caption_of(image: HtmlElement) -> str:
    """From the smallest box around the picture that has a caption, unless it is another's."""
    for box in islice(image.iterancestors(), CAPTION_LEVELS):
        others = {source_of(each) for each in box.iter("img") if not is_icon(each)}
        if box.tag in ("body", "main", "article") or (len(others) > 2 and box.tag != "figure"):
            break
        for caption in box.xpath(CAPTIONS):
            owner = next(each for each in caption.iterancestors() if each.xpath(".//img"))
            if owner is box and (text := text_of(caption)):
                return text
        if box.tag == "figure":
            break
    return ""


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def _candidates(srcset: str, width: float) -> Iterator[tuple[float, str]]:
    for address, number, unit in _CANDIDATE.findall(srcset):
        with suppress(ValueError):
            if not address.startswith("data:"):
                yield float(number or 1) * (1 if unit == "w" else width), address


def _units(element: HtmlElement, name: str) -> set[str]:
    return {unit for _, _, unit in _CANDIDATE.findall(element.get(name, ""))}


def _pixels(image: HtmlElement, side: str) -> int:
    stated = image.get(side, "").strip().removesuffix("px")
    return int(stated) if stated.isdecimal() and len(stated) < 6 else 0
