"""Parsing a page, and reading its elements as a person would read them."""

import re
import unicodedata

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from picturable.errors import Refusal
from picturable.formats.datasets.markup import BLOCKS

MAX_ELEMENTS = 200_000

_NOTE_NUMBERS = re.compile(r"[\[(]?[0-9*†‡]{1,3}(?:[,–-] ?[0-9]{1,3})*[\])]?")
# After a number or a short symbol, a raised number is a power, as in "km2".
_WORD_OR_STOP = re.compile(r"(?:[^\W\d_]{3}|[.,;:!?”’\"])$")


def parse_html(html: str) -> HtmlElement:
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
    return root


def tidy(root: HtmlElement) -> None:
    """Removes scripts and footnote marks, and keeps the words of neighbouring boxes apart."""
    etree.strip_elements(root, "script", "style", "template", "svg", with_tail=False)
    for mark in [element for element in root.iter("sup", "a") if _is_footnote_mark(element)]:
        remove_text(mark)
    for element in root.iter(*BLOCKS):
        element.tail = f" {element.tail or ''}"
        _put_space_before(element)
    for span in root.iter("span"):
        # A style sheet often makes a block of a span, which shows in a capital after a word.
        if re.search(r"[^\W\d_]{2}[.!?]?$", _text_before(span)) and _starts_a_sentence(span):
            _put_space_before(span)


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def names_of(element: HtmlElement) -> str:
    """Returns the words of an element's class, id and itemprop, in lower case."""
    names = " ".join(element.get(attribute, "") for attribute in ("class", "id", "itemprop"))
    return words_in(names)


def words_in(names: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", names)).lower()


def remove_text(element: HtmlElement) -> None:
    """Removes an element's text, but keeps its pictures, whose offsets are still needed."""
    for node in element.iter():
        node.text = None
        if node is not element:
            node.tail = None


def _is_footnote_mark(element: HtmlElement) -> bool:
    if len(element) > 3 or not _NOTE_NUMBERS.fullmatch(mark := text_of(element)):
        return False
    leads_to_note = any(link.get("href", "").startswith("#") for link in element.iter("a"))
    if element.tag == "a":
        return leads_to_note and not _text_before(element)[-1:].isspace()
    return (
        leads_to_note or not mark.isdecimal() or bool(_WORD_OR_STOP.search(_text_before(element)))
    )


def _starts_a_sentence(span: HtmlElement) -> bool:
    start = next(filter(None, span.itertext()), "")[:2]
    return len(start) == 2 and start[0].isupper() and not start[1].isupper()


def _text_before(element: HtmlElement) -> str:
    """Returns the last characters before an element, within its parent."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is None:
        return "" if parent is None else (parent.text or "")[-4:]
    return (previous.tail or previous.text_content())[-4:]


def _put_space_before(element: HtmlElement) -> None:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        previous.tail = f"{previous.tail or ''} "
    elif parent is not None and parent.text:
        parent.text += " "
