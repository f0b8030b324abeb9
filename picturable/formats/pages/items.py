"""Turning a page into an item: choosing its picture, and the filter of Leong et al., section 3."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from picturable.errors import Refusal
from picturable.formats.datasets.entries import PAPER, Asset, Options, PageLink
from picturable.formats.datasets.records import Record, to_record
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.pages.extraction import Page, PagePicture, parse_page
from picturable.formats.pages.sites import Site
from picturable.images import decoding

PAPER_SIDES = range(275, 1001)
PAPER_WORDS = 10
MIN_SIDE_PIXELS = 100
MAX_PICTURES = 40
SIZE_RULE = f"of {PAPER_SIDES[0]} to {PAPER_SIDES[-1]:,} pixels each way"


class LeadImage(NamedTuple):
    """A page's main picture, as a search result describes it."""

    file_name: str
    license: str = ""
    credit: str = ""

    def names(self, address: str) -> bool:
        return self.file_name in unquote(address.partition("?")[0]).split("/")


def read_page(asset: Asset, options: Options, *, without: str = "") -> Page:
    from w3lib.encoding import html_to_unicode

    is_named = options.encoding != DEFAULT_ENCODING
    content_type = f"text/html; charset={options.encoding}" if is_named else asset.content_type
    _, html = html_to_unicode(content_type, asset.content)
    page = parse_page(html, asset.address, without=without)
    if "\ufffd" in page.text and "\ufffd".encode() not in asset.content:
        raise Refusal("The page is not in the encoding that it states. Name it with --encoding.")
    return page


def item_of_page(
    link: PageLink, site: Site, options: Options, lead: LeadImage | None = None
) -> tuple[Record, bytes]:
    asset = site.page(link.page)
    page = read_page(asset, options, without=link.caption)
    _check_text(page, options)
    if link.picture:
        chosen = PagePicture(link.picture, "", link.caption, None, False)
        data = site.picture(link.picture, asset.address)
        check_rule(page.text, data, options)
    else:
        chosen, data = _choose(page, asset.address, site, options, lead)
    is_lead = lead is not None and lead.names(chosen.address)
    fields = {
        "id": link.id,
        "image": chosen.address[:200],
        "title": page.title,
        "text": page.text,
        "caption": chosen.caption,
        "alt": chosen.alt,
        "image_offset": chosen.offset,
        "source_url": "" if asset.address.startswith("file:") else asset.address,
        "license": (lead and is_lead and lead.license) or page.license,
        "credit": lead.credit if lead and is_lead else "",
    }
    return to_record(fields, {}), data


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


def _choose(
    page: Page, address: str, site: Site, options: Options, lead: LeadImage | None
) -> tuple[PagePicture, bytes]:
    errors: list[str] = []

    def loaded(pictures: list[PagePicture]) -> Iterator[tuple[PagePicture, bytes, tuple[int, int]]]:
        for picture in pictures[:MAX_PICTURES]:
            try:
                data = _bytes_of(picture.address, address, site)
                yield picture, data, decoding.decode(data).size
            except Refusal as refusal:
                errors.append(str(refusal))

    if options.filter == PAPER:
        fitting = (
            (picture, data, size)
            for picture, data, size in loaded(page.pictures)
            if _fits_the_paper(size)
        )
        found, wanted = next(fitting, None), SIZE_RULE
        if found and next(fitting, None):
            raise Refusal(f"The page has more than one picture {SIZE_RULE}.")
    else:
        content = [picture for picture in page.pictures if not picture.is_furniture]
        content.sort(
            key=lambda picture: (not (lead and lead.names(picture.address)), picture.offset is None)
        )
        large_enough = (
            (picture, data, size)
            for picture, data, size in loaded(content)
            if min(size) >= MIN_SIDE_PIXELS
        )
        found = next(large_enough, None)
        wanted = f"of {MIN_SIDE_PIXELS} pixels or more each way"
    if found is None:
        raise Refusal(" ".join([f"The page has no picture {wanted}.", *errors[:1]]))
    return found[:2]


def _bytes_of(address: str, page: str, site: Site) -> bytes:
    from w3lib.url import parse_data_uri

    if not address.startswith("data:"):
        return site.picture(address, page)
    try:
        return parse_data_uri(address).data
    except ValueError:
        raise Refusal("A picture that is written into the page is broken.") from None
