"""A page's pictures, with the signs of whether each belongs to its article."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice, takewhile

from lxml.html import HtmlElement

from picturable.formats.pages import captions
from picturable.formats.pages.addresses import addresses_of, file_name_in, names_a_picture, pixels
from picturable.formats.pages.captions import Caption
from picturable.formats.pages.markup import names_of, text_of, words_in

IMAGE_TAGS = ("img", "amp-img")
ICON_PIXELS, SMALL_PIXELS, LEAD_PIXELS = 50, 100, 300
MAX_CAPTION_ANCESTORS, MAX_NAMED_ANCESTORS = 4, 4
MAX_UNBOXED_CAPTION_LENGTH, MAX_BOXES_BETWEEN, MAX_PARTS_OF_A_WRAPPER = 250, 3, 8
WHOLE_PARTS = ("html", "body", "main", "article")
BOILERPLATE = ("nav", "aside", "footer")

_FURNITURE_NAMES = re.compile(
    r"\b(?:avatar|gravatar|logo|byline|author|headshot|profile|bio|sponsor(?:ed)?|ads?|advert\w*"
    r"|badge|emoji|related\w*|teaser|promo|recommend\w*|recirc\w*|outbrain|taboola|newsletter"
    r"|comments?|sidebar|spinner)\b"
)
_GALLERY = re.compile(r"galler|galeri|slideshow|lightbox|fotostrecke|bilderstrecke", re.IGNORECASE)
_FURNITURE_FILES = re.compile(
    r"\b(?:avatar|gravatar|logo|icons?|spinner|spin|placeholder|sprite)\b"
)


@dataclass
class Shown:
    """A picture as the page shows it."""

    element: HtmlElement
    addresses: list[str]
    caption: Caption = field(default_factory=Caption)

    @property
    def alt(self) -> str:
        return " ".join(self.element.get("alt", "").split())

    @property
    def link(self) -> str:
        """Where a click leads, unless that is a larger picture or a place on this page."""
        anchor = next(self.element.iterancestors("a"), None)
        address = "" if anchor is None else anchor.get("href", "").strip()
        is_own_file = address.count("/") > 3 and self.addresses[0].startswith(address)
        is_itself = names_a_picture(address) or is_own_file
        return "" if is_itself or address.startswith(("#", "javascript:")) else address

    @property
    def opens_a_gallery(self) -> bool:
        """A teaser for a gallery is linked in the same way, but is small."""
        return self.is_shown_large and bool(
            _GALLERY.search(re.sub(r"^\w*:?//[^/]*", "", self.link))
        )

    @property
    def is_shown_large(self) -> bool:
        return pixels(self.element, "width") >= LEAD_PIXELS or self.is_in("figure")

    def is_in(self, *tags: str) -> bool:
        return next(self.element.iterancestors(*tags), None) is not None

    @property
    def is_in_boilerplate(self) -> bool:
        is_masthead = self.is_in("header") and not self.is_in("main", "article", "figure")
        return self.is_in(*BOILERPLATE) or is_masthead

    @property
    def is_named_as_furniture(self) -> bool:
        """An article about a logo shows that logo, but then with a caption."""
        inner = takewhile(lambda box: box.tag not in WHOLE_PARTS, self.element.iterancestors())
        boxes = [self.element, *islice(inner, MAX_NAMED_ANCESTORS)]
        # A wrapper of the whole text may have a class such as "has-sidebar" or "author-jo".
        small_boxes = takewhile(lambda box: len(list(islice(box.iter("p"), 3))) < 3, boxes)
        if any(_FURNITURE_NAMES.search(names_of(box)) for box in small_boxes):
            return True
        return (
            not self.caption.text
            and looks_like_furniture(self.addresses[0])
            and not self.is_described
        )

    @property
    def is_described(self) -> bool:
        """Whether it is large and has a sentence as its alternative text, as a logo has not."""
        return self.is_in("main", "article") and self.is_shown_large and len(self.alt.split()) > 3

    @property
    def is_shown_small(self) -> bool:
        return _is_under(self.element, SMALL_PIXELS)

    @property
    def is_bare(self) -> bool:
        """Whether it has none of the marks of a real picture, as a counter of visits has none."""
        has_marks = self.alt or self.caption.text or pixels(self.element, "width")
        address = self.addresses[0]
        is_file = names_a_picture(address) or address.startswith("data:") or self.addresses[1:]
        return not (has_marks or is_file or self.is_in("figure"))


def looks_like_furniture(address: str) -> bool:
    return "/ads/" in address or bool(_FURNITURE_FILES.search(words_in(file_name_in(address))))


def pictures_of(
    root: HtmlElement, authors: Collection[str]
) -> tuple[list[Shown], list[HtmlElement]]:
    """Returns the pictures that are no icons, and all boxes of captions and credits."""
    shown = _distinct(image for image in root.iter(*IMAGE_TAGS) if not _is_icon(image))
    counts = Counter(box for picture in shown for box in picture.element.iterancestors())
    boxes = _text_boxes(root, counts)
    by_owner = defaultdict(list)
    for box in boxes:
        by_owner[_owner_of(box, counts)].append(box)
    read: dict[HtmlElement | None, Caption] = {None: Caption()}
    for picture in shown:
        owner = _box_with_caption(picture.element, by_owner, counts)
        if owner not in read:
            read[owner] = captions.read_caption(by_owner[owner], authors)
        picture.caption = captions.completed(read[owner], picture.element, authors)
    in_use = {box for owner in read if owner is not None for box in by_owner[owner]}
    return shown, [box for box in boxes if captions.is_caption_box(box) or box in in_use]


def _distinct(images: Iterable[HtmlElement]) -> list[Shown]:
    """A picture in <noscript> is the real one behind the placeholders that stand beside it."""
    shown: list[Shown] = []
    for image in images:
        picture = Shown(image, addresses_of(image))
        fallback = next(image.iterancestors("noscript", "amp-img"), None)
        while fallback is not None and shown and _stands_in_for(shown[-1], fallback):
            picture.addresses += shown.pop().addresses
        if picture.addresses:
            shown.append(picture)
    return shown


def _stands_in_for(earlier: Shown, fallback: HtmlElement) -> bool:
    box = fallback.getparent()
    if box is None or earlier.is_in("noscript"):
        return False
    is_beside = earlier.element is fallback.getprevious() or earlier.element is box
    is_in_box = box.tag not in WHOLE_PARTS and box in earlier.element.iterancestors()
    return is_beside or (is_in_box and len(box) < 5 and not text_of(box))


def _is_icon(image: HtmlElement) -> bool:
    return _is_under(image, ICON_PIXELS)


def _is_under(image: HtmlElement, limit: int) -> bool:
    """A lazily loaded picture may state the size of its placeholder, and AMP states proportions."""
    is_lazy = any(name.startswith("data-") and "src" in name for name in image.attrib)
    is_stated = not is_lazy and image.get("layout") != "responsive"
    return is_stated and any(0 < pixels(image, side) < limit for side in ("width", "height"))


def _text_boxes(root: HtmlElement, counts: Mapping[HtmlElement, int]) -> list[HtmlElement]:
    """Returns the outermost boxes of captions and credits that have no picture themselves."""
    boxes, waiting = [], [root]
    while waiting:
        element = waiting.pop()
        may_be_box = element not in counts and element.tag not in (*WHOLE_PARTS, *IMAGE_TAGS)
        is_named = captions.is_caption_box(element) or captions.is_credit_box(element)
        if (
            may_be_box
            and (is_named or _is_set_as_a_caption(element, counts))
            and _is_short(element)
        ):
            boxes.append(element)
        else:
            waiting += reversed(element)
    return boxes


def _is_short(box: HtmlElement) -> bool:
    return box.tag == "figcaption" or len(text_of(box)) < captions.MAX_CAPTION_LENGTH


def _is_set_as_a_caption(element: HtmlElement, counts: Mapping[HtmlElement, int]) -> bool:
    """Blogs have no box for a caption, and put it in italics or small print under the picture."""
    parent = element.getparent()
    if element.tag == "cite":
        return parent is not None and (
            parent.tag == "figure" or _picture_above(element, counts) is not None
        )
    if element.tag not in ("em", "i", "small") or (element.tail or "").strip():
        return False
    # A paragraph of its own in italics is as often a quotation or a note.
    above = _picture_above(element, counts)
    is_short = 0 < len(text_of(element)) < MAX_UNBOXED_CAPTION_LENGTH
    return is_short and above is not None and above.tag in (*IMAGE_TAGS, "a", "picture")


def _picture_above(box: HtmlElement, counts: Mapping[HtmlElement, int]) -> HtmlElement | None:
    """Returns the picture, or the wrapper of just one, that the box directly follows."""
    for above in islice(box.itersiblings(preceding=True), MAX_BOXES_BETWEEN + 1):
        if (above.tail or "").strip():
            return None
        if above.tag in IMAGE_TAGS or above in counts:
            is_bare = above.tag in ("figure", *IMAGE_TAGS) or not text_of(above)
            return above if is_bare and counts.get(above, 1) == 1 else None
        if text_of(above) and not (captions.is_caption_box(above) or captions.is_credit_box(above)):
            return None
    return None


def _owner_of(box: HtmlElement, counts: Mapping[HtmlElement, int]) -> HtmlElement | None:
    around = next((ancestor for ancestor in box.iterancestors() if ancestor in counts), None)
    is_its_own = (
        around is not None
        and around.tag not in WHOLE_PARTS
        and (
            around.tag == "figure" or (counts[around] == 1 and len(around) < MAX_PARTS_OF_A_WRAPPER)
        )
    )
    above = _picture_above(box, counts)
    is_under_a_figure = above is not None and above.tag == "figure"
    return around if above is None or (is_its_own and not is_under_a_figure) else above


def _box_with_caption(
    image: HtmlElement, owners: Collection[HtmlElement | None], counts: Mapping[HtmlElement, int]
) -> HtmlElement | None:
    if image in owners:
        return image
    figure = next(image.iterancestors("figure"), None)
    for depth, box in enumerate(image.iterancestors()):
        is_too_far = figure is None and depth >= MAX_CAPTION_ANCESTORS
        if is_too_far or box.tag in WHOLE_PARTS or (counts[box] > 2 and box.tag != "figure"):
            break
        if box in owners:
            return box
        if box is figure:
            break
    return None
