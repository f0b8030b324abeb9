"""A picture's caption, parted from the credit that pages put in the same box."""

import re
from collections.abc import Collection, Iterable
from copy import deepcopy
from typing import NamedTuple

from lxml.html import HtmlElement

from picturable.formats.pages.markup import names_of, parse_html, text_of

# A class such as “has-captions” may be on a whole article, so a caption must also be short.
MAX_CAPTION_LENGTH, MAX_CREDIT_LENGTH = 1000, 200

_CAPTION_NAMES = re.compile(r"caption|gallerytext", re.IGNORECASE)
_CREDIT_NAMES = re.compile(
    r"\b(?:credits?|copyright|attribution|photographer|(?:photo|image)credit)\b"
)
_CREDIT_NAMES_IN_CAPTION = re.compile(r"\b(?:source|author|byline|rights|licen[cs]e)\b")
_HIDDEN_NAMES = re.compile(r"\b(?:visually ?hidden|off ?screen|sr only|screen reader|hidden)\b")

_KINDS = (
    r"photo(?:graph|graphy|grapher)?s?|images?|pictures?|pic|illustration|graphic|screenshot"
    r"|foto(?:grafía|grafia|s)?|bild(?:quelle)?|imagen|imagem|zdjęcie|фото"
)
_SURE_LABELS = (
    rf"(?:(?:{_KINDS}) )?(?:credits?|crédits?(?: photo)?|créditos?|copyright)\s?:"
    rf"|(?:{_KINDS}) (?:credit|by|courtesy(?: of)?|via|provided by)\b|courtesy(?: of|:)|fot\."
)
_LABELS = rf"(?:{_KINDS}|sources?|quelle|fuente|fonte|źródło)\s?:"
_LABEL = re.compile(rf"(?<!\w)(?:(?P<sure>{_SURE_LABELS})|{_LABELS})|(?P<sign>©)", re.IGNORECASE)
_LEADING_LABELS = re.compile(
    rf"^(?:(?:{_SURE_LABELS}|{_LABELS}|credits?(?:\.\.\.|…|\b))\s*)+", re.IGNORECASE
)
# No further word of a name follows an agency's, as one does in "The Getty Center".
_AGENCIES = re.compile(
    r"\b(?:Getty|Reuters|REUTERS|AFP|AP|EPA|EFE|PAP|dpa|PA Media|Associated Press|Shutterstock"
    r"|iStock|Alamy|Unsplash|Pixabay|Pexels|Flickr|Wikimedia|Bloomberg)\b"
    r"(?! (?!Image|Photo|Stock|Commons|News|File|Live|Editorial)[A-Z][a-z])|\bCC[ -]?(?:BY|0)\b"
)
_BRACKETED_END = re.compile(r"[(\[]([^()\[\]]+)[)\]]\.?$")
_LAST_PART = re.compile(r"(?:(?<=[^\W\d_]{2}[.!?])|(?<=[\d”\")][.!?])|\s[-–—|])\s+")
_DOMAIN = re.compile(r"[\w.-]+\.(?:com|org|net)")
_LINKING_WORDS = {"for", "the", "via", "of", "and", "de", "van", "von", "on", "dpa", "com", "org"}


class Caption(NamedTuple):
    text: str = ""
    credit: str = ""


def is_caption_box(element: HtmlElement) -> bool:
    return element.tag == "figcaption" or bool(_CAPTION_NAMES.search(element.get("class", "")))


def is_credit_box(element: HtmlElement) -> bool:
    return "class" in element.attrib and bool(_CREDIT_NAMES.search(names_of(element)))


def read_caption(boxes: Iterable[HtmlElement], authors: Collection[str]) -> Caption:
    """Reads a picture's boxes of caption and credit. `authors` wrote the page."""
    texts, credits = [], []
    for box in map(deepcopy, boxes):
        for hidden in [one for one in box.iterdescendants() if _HIDDEN_NAMES.search(names_of(one))]:
            hidden.drop_tree()
        if box.tag == "cite" or (is_credit_box(box) and not _has_caption_too(box)):
            credits.append(text_of(box))
            continue
        while (part := next(filter(_is_credit_part, box.iterdescendants()), None)) is not None:
            credits.append(text_of(part))
            part.tail = f" {part.tail or ''}"
            part.drop_tree()
        texts.append(text_of(box))
    text, credit = _parted(next(filter(None, texts), ""), authors, has_credit=any(credits))
    distinct = dict.fromkeys(filter(None, map(_without_label, [*credits, credit])))
    return Caption(text.rstrip(" -–—|/,;([").strip(), ", ".join(distinct))


def completed(caption: Caption, image: HtmlElement, authors: Collection[str]) -> Caption:
    """Adds what a picture's attributes hold for a script to show."""
    credit = " ".join(image.get("data-credit", "").split())
    if not caption.text and (stated := image.get("data-caption", "").strip()):
        box = parse_html(f"<p>{stated[:MAX_CAPTION_LENGTH]}")
        text, stated_credit = read_caption([box], authors)
        caption = Caption(text, caption.credit or stated_credit)
    return Caption("" if caption.text == credit else caption.text, caption.credit or credit)


def _has_caption_too(box: HtmlElement) -> bool:
    """A box such as "caption-credit" wraps both, or has both as its text."""
    inner = list(box.iterdescendants())
    names = names_of(box).split()
    is_named_both = "caption" in names and not _is_names(text_of(box))
    has_caption = any(is_caption_box(one) and not is_credit_box(one) for one in inner)
    return has_caption or (is_named_both and not _LABEL.match(text_of(box)))


def _is_credit_part(element: HtmlElement) -> bool:
    is_named = _CREDIT_NAMES_IN_CAPTION.search(names_of(element))
    if is_credit_box(element):
        return not _has_caption_too(element)
    if is_named or element.tag not in ("cite", "small"):
        return bool(is_named)
    # A caption also cites the title of a work, but within one of its sentences.
    text, whole = text_of(element), text_of(next(element.iterancestors(), element))
    before, _, after = (part.strip() for part in whole.rpartition(text or whole or " "))
    is_apart = not before or before[-1] in ".!?:)|/–—-©" or element.tag == "small"
    is_apart = is_apart or bool(_AGENCIES.search(text))
    return bool(_LABEL.match(text)) or (
        is_apart
        and not after.strip(".)")
        and len(text) < MAX_CREDIT_LENGTH
        and (element.tag == "cite" or _is_names(text))
    )


def _parted(text: str, authors: Collection[str], *, has_credit: bool) -> Caption:
    """Parts a credit from the end of a caption by its wording."""
    if bracketed := _BRACKETED_END.search(text):
        before, inner = text[: bracketed.start()].rstrip(), bracketed[1]
        follows_a_stop = before.endswith((".", "!", "?")) and _is_names(inner) and " " in inner
        if _LABEL.match(inner) or _is_credit(inner) or inner in authors or follows_a_stop:
            return Caption(before, inner)
    for label in _LABEL.finditer(text):
        before, rest = text[: label.start()], text[label.end() :]
        starts_a_part = (
            not before.strip() or before.rstrip()[-1] in ".!?-–—|/([)" or label[0][0].isupper()
        )
        is_sure = label["sign"] or (starts_a_part and (label["sure"] or _is_names(rest)))
        if is_sure and len(rest) < MAX_CREDIT_LENGTH:
            return Caption(before, text[label.start() :])
    for start in [end.end() for end in _LAST_PART.finditer(text)][::-1]:
        if _is_credit(text[start:]):
            return Caption(text[:start], text[start:])
    names_a_source = _AGENCIES.search(text) or re.search(r" for |/[A-Z]{3}", text)
    is_by_author = any(author in text for author in authors if " " in author)
    is_all_credit = _is_credit(text) and (has_credit or names_a_source or is_by_author)
    return Caption("", text) if is_all_credit or _DOMAIN.fullmatch(text) else Caption(text)


def _is_credit(text: str) -> bool:
    """Whether a text is like "Name/Agency", "Name for The Paper" or an agency's name."""
    is_shaped = _AGENCIES.search(text) or re.search(
        r"[^\W\d]\s?/\s?[^\W\d]| for [Tt]he [A-Z]", text
    )
    return bool(is_shaped) and _is_names(text) and len(text) < MAX_CREDIT_LENGTH


def _is_names(text: str) -> bool:
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _LINKING_WORDS]
    capitalised = sum(word[0].isupper() for word in words)
    return bool(words) and (4 * capitalised >= 3 * len(words) or len(text.split()) == 1)


def _without_label(credit: str) -> str:
    if credit.startswith(("(", "[")):
        credit = credit.strip("()[] ")
    return _LEADING_LABELS.sub("", credit).strip()
