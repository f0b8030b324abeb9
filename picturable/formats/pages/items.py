"""Turning a page into an item: choosing its picture, and the filter of Leong et al., section 3."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from picturable.errors import Refusal, Unavailable
from picturable.formats.datasets.entries import PAPER, Asset, Options, PageLink
from picturable.formats.datasets.records import Record, is_address, to_record
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.pages.addresses import page_key, picture_key
from picturable.formats.pages.extraction import Page, PagePicture, Standing, parse_page
from picturable.formats.pages.sites import Site, id_of
from picturable.images import decoding

PAPER_SIDES = range(275, 1001)
PAPER_WORDS = 10
MIN_SIDE_PIXELS = 100
MAX_PICTURES, MAX_ADDRESSES = 100, 20
SIZE_RULE = f"of {PAPER_SIDES[0]} to {PAPER_SIDES[-1]:,} pixels each way"


class LeadImage(NamedTuple):
    """A page's main picture, as a search result describes it."""

    file_name: str
    license: str = ""
    credit: str = ""

    def names(self, address: str) -> bool:
        return self.file_name in unquote(address.partition("?")[0]).split("/")


class Loaded(NamedTuple):
    picture: PagePicture
    address: str
    data: bytes
    size: tuple[int, int] = (0, 0)

    @property
    def marks(self) -> list[object]:
        """Two showings of one picture share one of these, even in different sizes."""
        return [self.data, (picture_key(self.address), self.picture.alt, self.picture.caption)]


class PageItem(NamedTuple):
    record: Record
    picture: bytes
    page_key: str
    """This is the same for all addresses of one page."""


def read_page(asset: Asset, options: Options, *, without: str = "") -> Page:
    from w3lib.encoding import html_to_unicode

    is_named = options.encoding != DEFAULT_ENCODING
    content_type = f"text/html; charset={options.encoding}" if is_named else asset.content_type
    _, html = html_to_unicode(content_type, asset.content)
    page = parse_page(html, asset.address, without=without)
    if "\ufffd" in page.text and "\ufffd".encode() not in asset.content:
        raise Refusal("The page is not in the encoding that it states.", field="encoding")
    return page


def items_of_page(
    link: PageLink, site: Site, options: Options, lead: LeadImage | None = None
) -> list[PageItem]:
    """Returns the item of the page's lead picture, and then any others that are asked for."""
    asset = site.page(link.page)
    page = read_page(asset, options, without=link.caption)
    _check_text(page, options)
    if link.picture:
        data = site.picture(link.picture, asset.address)
        check_rule(page.text, data, options)
        chosen = [Loaded(PagePicture([link.picture], caption=link.caption), link.picture, data)]
    else:
        chosen = _choose(page, Loader(site, asset.address), options, lead)
    items = []
    for number, (picture, address, data, _) in enumerate(chosen, start=1):
        fields = {
            "id": link.id if number == 1 else id_of(f"{link.id}#{number}"),
            "image": address if is_address(address) else address[:200],
            "title": page.title,
            "text": page.text,
            "caption": picture.caption,
            "alt": picture.alt,
            "image_offset": picture.offset,
            "source_url": "" if asset.address.startswith("file:") else asset.address,
            "license": (lead and lead.license) or page.license,
            "credit": (lead and lead.credit) or picture.credit,
        }
        # The pictures of the BBC layout are given, and may share an article.
        key = "" if link.picture else page_key(page.canonical)
        items.append(PageItem(to_record(fields, {}), data, key))
    return items


def check_rule(text: str, picture: bytes, options: Options) -> None:
    """Applies the paper's filter, if requested, to an item whose picture is already known."""
    if options.filter == PAPER:
        _check_words(text)
        width, height = decoding.decode(picture).size
        if not _fits_the_paper((width, height)):
            raise Refusal(f"The picture is {width} × {height}, and the rule wants one {SIZE_RULE}.")


def _check_text(page: Page, options: Options) -> None:
    if not page.text:
        raise Refusal("The page has no main text.")
    if options.filter == PAPER:
        _check_words(page.text)


def _check_words(text: str) -> None:
    if (words := len(text.split())) <= PAPER_WORDS:
        raise Refusal(f"The text has {words} words, and the rule wants more than {PAPER_WORDS}.")


def _fits_the_paper(size: tuple[int, int]) -> bool:
    return all(side in PAPER_SIDES for side in size)


class Loader:
    """Loads a page's pictures, each from the first of its addresses that has it."""

    def __init__(self, site: Site, page: str) -> None:
        self._site, self._page = site, page
        self.refusals: list[Refusal] = []

    def each(self, pictures: Sequence[PagePicture]) -> Iterator[Loaded]:
        return filter(None, map(self._load, pictures[:MAX_PICTURES]))

    def _load(self, picture: PagePicture) -> Loaded | None:
        """Refuses the page if a picture of its own may load later, as no other may stand in."""
        first_refusal = len(self.refusals)
        for address in picture.addresses[:MAX_ADDRESSES]:
            try:
                data = self._bytes_at(address)
                if min(size := decoding.decode(data).size) >= MIN_SIDE_PIXELS:
                    return Loaded(picture, address, data, size)
            except Refusal as refusal:
                self.refusals.append(refusal)
        passing = (one for one in self.refusals[first_refusal:] if isinstance(one, Unavailable))
        if picture.standing <= Standing.STATED and (cause := next(passing, None)):
            raise Unavailable(f"A picture of the article did not load. Try again later. {cause}")
        return None

    def _bytes_at(self, address: str) -> bytes:
        from w3lib.url import parse_data_uri

        if not address.startswith("data:"):
            return self._site.picture(address, self._page)
        try:
            return parse_data_uri(address).data
        except ValueError:
            raise Refusal("A picture that is written into the page is broken.") from None


def _choose(page: Page, loader: Loader, options: Options, lead: LeadImage | None) -> list[Loaded]:
    wanted = f"no picture of {MIN_SIDE_PIXELS} pixels or more each way"
    if options.filter == PAPER:
        shown = [picture for picture in page.pictures if picture.standing is not Standing.STATED]
        fitting = (one for one in loader.each(shown) if _fits_the_paper(one.size))
        chosen, wanted = list(islice(fitting, 2)), f"no picture {SIZE_RULE}"
        if len(chosen) > 1:
            raise Refusal(f"The page has more than one picture {SIZE_RULE}.")
        if lead and chosen and not lead.names(chosen[0].address):
            raise Refusal(f"The page's one picture {SIZE_RULE} is not its free page image.")
    elif lead:
        # Only this picture is known to be free, and the licence is its own.
        own = [picture for picture in page.pictures if any(map(lead.names, picture.addresses))]
        chosen, wanted = list(islice(loader.each(own), 1)), f"no usable copy of {lead.file_name}"
    else:
        likeliest = page.likeliest_pictures()
        chosen = list(islice(loader.each(likeliest), 1))
        if chosen and options.all_pictures:
            chosen += _others(page, chosen[0], loader)
    if not chosen and loader.refusals:
        cause = loader.refusals[0]
        raise Refusal(f"The page has {wanted}. {cause}", field=cause.field)
    if not chosen:
        raise Refusal(f"The page has {wanted}.")
    return chosen


def _others(page: Page, first: Loaded, loader: Loader) -> Iterator[Loaded]:
    """Yields the article's other pictures, without those that it shows twice."""
    own = [one for one in page.pictures if one.standing is Standing.OWN and one != first.picture]
    seen = set(first.marks)
    for loaded in loader.each(own):
        if seen.isdisjoint(loaded.marks):
            seen.update(loaded.marks)
            yield loaded
