"""A page's title, main text and pictures. trafilatura finds the text, and drops boilerplate."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from picturable.errors import Refusal
from picturable.formats.pages.addresses import picture_key
from picturable.formats.pages.head import read_head
from picturable.formats.pages.markup import parse_html, remove_text, text_of, tidy
from picturable.formats.pages.pictures import IMAGE_TAGS, Shown, looks_like_furniture, pictures_of
from picturable.formats.pages.sites import resolve_url

# MediaWiki's footnote marks, edit links, notes and boxes stand inside the article.
WIKI_CLUTTER_CLASSES = (
    "reference",
    "references",
    "mw-editsection",
    "hatnote",
    "navbox",
    "shortdescription",
    "catlinks",
)
# A post's own tags would give the answers away, and trafilatura keeps them.
LABEL_CLASSES = (
    "tags",
    "categories",
    "cat-links",
    "tags-links",
    "post-tags",
    "byline",
    "entry-meta",
)
MAX_LABEL_LENGTH = 500
# A picture this far into the second half of a text illustrates a detail.
LATE_OFFSET = 3000
WIKI_BOX_CLASSES = ("infobox", "sidebar")
LICENCE_LINKS_XPATH = (
    "//*[self::link or self::a][contains(@rel, 'license')]/@href"
    " | //footer//a[contains(@href, 'creativecommons.org/licenses/')]/@href"
)

# trafilatura writes bars between a table's cells, and a hyphen before each entry of a list.
_MARKUP = re.compile(r"^[|\s]*(?:- )?|[|\s]+$")


class Standing(IntEnum):
    """How likely a picture is to be the article's own, the likeliest first."""

    OWN = 0
    STATED = 1
    """The page names it as its picture, but does not show it."""
    DOUBTFUL = 2
    FURNITURE = 3
    """It is a logo, an avatar, an advertisement or a teaser for another page."""


class PagePicture(NamedTuple):
    addresses: list[str]
    alt: str = ""
    caption: str = ""
    credit: str = ""
    offset: int | None = None
    """The picture's offset in the text, or None if the picture is outside the main content."""
    standing: Standing = Standing.OWN
    is_stated: bool = False

    @property
    def address(self) -> str:
        return self.addresses[0]

    @property
    def is_furniture(self) -> bool:
        return self.standing is Standing.FURNITURE


class Page(NamedTuple):
    title: str
    text: str
    license: str
    pictures: list[PagePicture]
    canonical: str

    def likeliest_pictures(self) -> list[PagePicture]:
        return sorted((one for one in self.pictures if not one.is_furniture), key=self._rank)

    def _rank(self, picture: PagePicture) -> tuple[int, bool, bool, bool]:
        """The lead picture is the one above the text, or else the one that the page states."""
        is_late = not picture.is_stated and (picture.offset or 0) > max(
            len(self.text) / 2, LATE_OFFSET
        )
        standing = max(picture.standing, Standing.STATED) if is_late else picture.standing
        return (
            standing,
            is_late and standing is Standing.STATED,
            picture.offset != 0,
            not picture.is_stated,
        )


def parse_page(html: str, address: str, *, without: str = "") -> Page:
    """Extracts a page's title, main text, licence and pictures.

    Captions are removed from the text. `without` is a caption known from another source, which is
    removed too.
    """
    root = parse_html(html)
    head = read_head(root)
    tidy(root)
    for base in _resolved(address, root.xpath("//base/@href")[:1]):
        # A saved page's pictures lie beside it, wherever it came from.
        address = address if address.startswith("file:") else base
    title, licence = _title(root), _licence(root, address)
    for element in _wiki_elements(root, WIKI_CLUTTER_CLASSES):
        element.drop_tree()
    shown, caption_boxes = pictures_of(root, head.authors)
    tag_links = root.xpath("//a[contains(concat(' ', @rel, ' '), ' tag ')]")
    for element in (
        caption_boxes + _wiki_elements(root, WIKI_BOX_CLASSES) + tag_links + _labels(root)
    ):
        remove_text(element)
    letters, places = _letters_and_places(root)

    described = (phrase for picture in shown for phrase in (picture.alt, picture.caption.text))
    unwanted = set(map(_letters, (without, *described)))
    lines = [line for line in _main_lines(root) if _letters(line) not in unwanted]
    lines = lines[1:] if lines and _letters(lines[0]) == _letters(title) else lines
    text = "\n\n".join(lines)
    in_page, in_text = _alignment(lines, letters)

    stated = _resolved(address, head.pictures)
    # Many sites state their logo, but only an article about a logo also shows that in its text.
    keys_in_article = set(map(picture_key, stated))
    stated = [one for one in stated if not looks_like_furniture(one)]
    keys_elsewhere = set(map(picture_key, stated))
    listed: dict[str, PagePicture] = {}
    for picture in shown:
        if not (addresses := _resolved(address, picture.addresses)):
            continue
        after = bisect_left(in_page, places[picture.element])
        is_in_article = picture.is_in("article") and picture.is_shown_large
        stated_keys = keys_in_article if is_in_article else keys_elsewhere
        is_stated = not stated_keys.isdisjoint(map(picture_key, addresses))
        standing = _standing(picture, after, len(in_page), is_stated=is_stated)
        is_placed = standing is Standing.OWN or (
            standing is Standing.DOUBTFUL and 0 < after < len(in_page)
        )
        offset = (in_text[after] if after < len(in_text) else len(text)) if is_placed else None
        found = PagePicture(addresses, picture.alt, *picture.caption, offset, standing, is_stated)
        if _merit(found) < _merit(listed.setdefault(addresses[0], found)):
            listed[addresses[0]] = found
    only_stated = [PagePicture(stated, standing=Standing.STATED)] if stated else []
    is_shown = any(one.is_stated and one.standing is Standing.OWN for one in listed.values())
    pictures = [*listed.values(), *([] if is_shown else only_stated)]
    return Page(title, text, licence, pictures, _canonical(address, head.canonical))


def _standing(picture: Shown, words_before: int, words: int, *, is_stated: bool) -> Standing:
    is_furniture = picture.is_in_boilerplate or picture.is_named_as_furniture
    if is_stated:
        is_minor = (picture.link and not picture.opens_a_gallery) or picture.is_shown_small
        return Standing.FURNITURE if is_minor and is_furniture else Standing.OWN
    if picture.is_shown_small or is_furniture:
        return Standing.FURNITURE
    is_in_text, has_caption = 0 < words_before < words, bool(picture.caption.text)
    is_in_article = is_in_text or picture.is_in("main", "article")
    if picture.link:
        if picture.is_in("li") or not is_in_article:
            return Standing.FURNITURE
        # A blog links a picture to its source, but a teaser is linked in just the same way.
        is_own = (has_caption and words_before < words) or (
            picture.opens_a_gallery and not words_before
        )
        return Standing.OWN if is_own else Standing.DOUBTFUL
    is_above_text = not words_before and (has_caption or picture.is_in("figure"))
    is_own = (is_in_article or is_above_text) and not picture.is_bare
    return Standing.OWN if is_own else Standing.DOUBTFUL


def _merit(picture: PagePicture) -> tuple[int, bool]:
    """Of two showings of one picture, the one that sorts first counts."""
    return picture.standing, not picture.caption


def _resolved(base: str, references: Iterable[str]) -> list[str]:
    addresses = []
    for reference in references:
        with suppress(Refusal):
            addresses.append(resolve_url(base, reference))
    return list(dict.fromkeys(addresses))


def _canonical(address: str, stated: str) -> str:
    """Some sites name their front page as every page's canonical address."""
    for canonical in _resolved(address, [stated] if stated else []):
        with suppress(ValueError):
            parts = urlsplit(canonical)
            if parts.path.strip("/") or parts.query:
                return canonical
    return address


def _title(root: HtmlElement) -> str:
    """Returns the page's title.

    A heading that occurs in the stated title is preferred, because it lacks the site's name.
    """
    stated = root.xpath("//meta[@property='og:title']/@content") + root.xpath("//title/text()")
    title = " ".join(stated[0].split()) if stated else ""
    headings = [text for text in map(text_of, root.iter("h1")) if text]
    inner = [text_of(heading) for heading in root.xpath("//main//h1 | //article//h1")]
    repeated = [text for text in inner + headings if text and text in title]
    leading = [text for text in repeated if title.startswith(text)]
    return next(iter(leading + repeated), title or next(iter(headings), ""))


def _licence(root: HtmlElement, address: str) -> str:
    for link in root.xpath(LICENCE_LINKS_XPATH):
        with suppress(Refusal):
            return f"{resolve_url(address, link).replace('file://', 'https://')} (the page's)"
    return ""


def _wiki_elements(root: HtmlElement, classes: tuple[str, ...]) -> list[HtmlElement]:
    """Finds elements of these classes in wiki content. Other sites use the same names for text."""
    wikis = root.find_class("mw-parser-output")
    elements = (element for wiki in wikis for name in classes for element in wiki.find_class(name))
    return list(dict.fromkeys(elements))


def _labels(root: HtmlElement) -> list[HtmlElement]:
    found = (element for name in LABEL_CLASSES for element in root.find_class(name))
    return [element for element in found if len(text_of(element)) < MAX_LABEL_LENGTH]


def _letters_and_places(root: HtmlElement) -> tuple[str, dict[HtmlElement, int]]:
    """Returns the page's letters and digits, and how many of them precede each picture."""
    parts, count, places = [], 0, {}
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in IMAGE_TAGS:
            places[element] = count
        if element.tag != "title":
            parts.append(_letters((element.text if event == "start" else element.tail) or ""))
            count += len(parts[-1])
    return "".join(parts), places


def _main_lines(root: HtmlElement) -> Iterator[str]:
    import trafilatura  # trafilatura is slow to import.

    for line in (trafilatura.extract(root, include_comments=False) or "").splitlines():
        if _letters(line):
            yield _MARKUP.sub("", line)


def _alignment(lines: list[str], letters: str) -> tuple[list[int], list[int]]:
    """Aligns the extracted text with the page.

    Returns two lists, with an entry for each word that was found in the page: the word's offset in
    `letters`, and its offset in the text.
    """
    in_page, in_text, cursor, start = [], [], 0, 0
    for line in lines:
        if (place := letters.find(_letters(line), cursor)) >= 0:
            for word in re.finditer(r"\S+", line):
                in_page.append(place)
                in_text.append(start + word.start())
                place += len(_letters(word[0]))
            cursor = place
        start += len(line) + 2
    return in_page, in_text


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
