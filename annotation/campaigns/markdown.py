"""Instructions and consent forms as HTML. Raw HTML in them is shown as text."""

from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token

from corpus.models import Dataset, Item
from picturable.errors import Refusal

ITEM_SCHEME = "item:"

_parser = MarkdownIt("js-default", {"breaks": True})


def render(text: str, dataset: Dataset | None = None) -> SafeString:
    """Pictures come from the dataset. One that cannot be found leaves its description."""
    tokens = _parser.parse(text)
    for token in _with_children(tokens):
        if token.tag == "h1":
            token.tag = "h2"  # The page has its own first heading.
        elif token.type == "link_open":
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
        elif token.type == "image" and (item := _item_of(token, dataset)):
            token.attrs["src"] = item.picture.display_url
        elif token.type == "image":
            token.type = "text"
    return SafeString(_parser.renderer.render(tokens, _parser.options, {}))


def check(text: str, dataset: Dataset | None) -> None:
    for token in _with_children(_parser.parse(text)):
        if token.type != "image" or _item_of(token, dataset):
            continue
        if dataset is None:
            raise Refusal("People see no picture before they agree, so this text cannot have one.")
        raise Refusal(
            f"“{unquote(str(token.attrs['src']))[:80]}” is no picture of {dataset}. "
            f"Write ![A description]({ITEM_SCHEME}ID), with an item's id."
        )


def _with_children(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from token.children or ()


def _item_of(image: Token, dataset: Dataset | None) -> Item | None:
    address = unquote(str(image.attrs["src"]))
    if dataset is None or not address.startswith(ITEM_SCHEME) or "\0" in address:
        return None
    items = dataset.all_items.select_related("picture")
    return items.filter(external_id=address.removeprefix(ITEM_SCHEME)).first()
