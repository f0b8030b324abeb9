"""A page's title, main text and pictures. trafilatura finds the text, and drops boilerplate."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from picturable.errors import Refusal
from picturable.formats.pages import pictures
from picturable.formats.pages.pictures import text_of
from picturable.formats.pages.sites import resolve_url

MAX_ELEMENTS = 200_000
BOILERPLATE_XPATH = (
    "ancestor::nav | ancestor::aside | ancestor::footer | ancestor::header[parent::body]"
)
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
WIKI_BOX_CLASSES = ("infobox", "sidebar")
LICENCE_LINKS_XPATH = (
    "//*[self::link or self::a][contains(@rel, 'license')]/@href"
    " | //footer//a[contains(@href, 'creativecommons.org/licenses/')]/@href"
)

# trafilatura writes bars between a table's cells, and a hyphen before each entry of a list.
_MARKUP = re.compile(r"^[|\s]*(?:- )?|[|\s]+$")


class PagePicture(NamedTuple):
    address: str
    alt: str
    caption: str
    offset: int | None
    """The picture's offset in the text, or None if the picture is outside the main content."""
    is_furniture: bool


class Page(NamedTuple):
    title: str
    text: str
    license: str
    pictures: list[PagePicture]


def parse_page(html: str, address: str, *, without: str = "") -> Page:
    """Extracts a page's title, main text, licence and pictures.

    Captions are removed from the text. `without` is a caption known from another source, which is
    removed too.
    """
    root = _parse_html(html)
    for base in root.xpath("//base/@href")[:1]:
        # A saved page's pictures lie beside it, wherever it came from.
        address = address if address.startswith("file:") else resolve_url(address, base)
    title, licence = _title(root), _licence(root, address)
    for element in _wiki_elements(root, WIKI_CLUTTER_CLASSES):
        element.drop_tree()
    images = {
        image: (source, " ".join(image.get("alt", "").split()), pictures.caption_of(image))
        for image in root.iter("img")
        if (source := pictures.source_of(image)) and not pictures.is_icon(image)
    }
    furniture = {image for image in images if image.xpath(BOILERPLATE_XPATH)}
    in_main = {image for image in images if image.xpath("ancestor::main | ancestor::article")}
    for element in root.xpath(pictures.CAPTIONS) + _wiki_elements(root, WIKI_BOX_CLASSES):
        _remove_text(element)
    for element in root.xpath("//a[contains(concat(' ', @rel, ' '), ' tag ')]") + _labels(root):
        _remove_text(element)
    letters, places = _letters_and_places(root)

    described = (phrase for _, alt, caption in images.values() for phrase in (alt, caption))
    unwanted = set(map(_letters, (without, *described)))
    lines = [line for line in _main_lines(root) if _letters(line) not in unwanted]
    lines = lines[1:] if lines and _letters(lines[0]) == _letters(title) else lines
    text = "\n\n".join(lines)
    in_page, in_text = _alignment(lines, letters)

    listed: dict[str, PagePicture] = {}
    for image, (source, alt, caption) in images.items():
        after = bisect_left(in_page, places[image])
        is_inside = image not in furniture and (image in in_main or 0 < after < len(in_page))
        offset = (in_text[after] if after < len(in_text) else len(text)) if is_inside else None
        with suppress(Refusal):
            url = resolve_url(address, source)
            listed.setdefault(url, PagePicture(url, alt, caption, offset, image in furniture))
    return Page(title, text, licence, list(listed.values()))


def _parse_html(html: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    content = unicodedata.normalize("NFC", html.replace("\0", "")).encode(errors="replace")
    try:
        root = lxml.html.document_fromstring(content, parser)
    except etree.ParserError:
        raise Refusal("The page is empty.") from None
    if root.xpath("count(//*)") > MAX_ELEMENTS:
        raise Refusal(f"The page has over {MAX_ELEMENTS:,} elements.")
    etree.strip_elements(root, "script", "style", "template", "svg", with_tail=False)
    return root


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


def _remove_text(element: HtmlElement) -> None:
    """Removes an element's text, but keeps its pictures, whose offsets are still needed."""
    for node in element.iter():
        node.text = None
        if node is not element:
            node.tail = None


def _letters_and_places(root: HtmlElement) -> tuple[str, dict[HtmlElement, int]]:
    """Returns the page's letters and digits, and how many of them precede each picture."""
    parts, count, places = [], 0, {}
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag == "img":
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
