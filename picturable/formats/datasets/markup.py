"""Texts that were saved as HTML or Markdown: telling them, and turning them into plain text."""

import re
from dataclasses import replace

from picturable.errors import Refusal
from picturable.formats.datasets.records import CAPTIONS, Record, captions_in

HTML, MARKDOWN = "html", "markdown"
MARKUPS = {HTML: "HTML", MARKDOWN: "Markdown"}

_SIGNS = {
    HTML: re.compile(
        r"</[a-z][a-z0-9]{0,12}>|<(?:br|p|img)\b[^<>]{0,500}>|&(?:amp|nbsp|quot|#\d+);"
    ),
    MARKDOWN: re.compile(r"\]\([^()\s]{1,500}\)|\*\*\w[^*\n]{0,200}\*\*|^#{1,6} \w", re.MULTILINE),
}
BLOCKS = (
    "address article aside blockquote br caption dd div dt figcaption figure footer h1 h2 h3 h4 h5 "
    "h6 header hr li p pre section table td th tr"
).split()
# This marks the ends of blocks, because a line break in HTML's source is only a space.
_BLOCK_END = "\N{PARAGRAPH SEPARATOR}"


def markup_in(*texts: str) -> str | None:
    """Returns the markup that the texts seem to be written in, if any."""
    return next((name for name, sign in _SIGNS.items() if any(map(sign.search, texts))), None)


def without_markup(record: Record, markup: str) -> Record:
    """Converts a record's text, title and caption, and moves the picture's offset along."""
    if not markup:
        return record
    text, offset = _plain(record.text, markup), record.image_offset
    if not text:
        raise Refusal("The text has nothing but markup.")
    if offset is not None:
        offset = min(len(_plain(record.text[:offset], markup)), len(text))
    title, *captions = (
        _plain(line, markup, is_line=True)
        for line in (record.title, *captions_in(record.caption, record.extra))
    )
    extra = record.extra | ({CAPTIONS: captions} if captions[1:] else {})
    converted = replace(record, text=text, image_offset=offset, title=title)
    return replace(converted, caption="\n".join(captions), extra=extra)


def _plain(source: str, markup: str, *, is_line: bool = False) -> str:
    # These libraries are slow to import, and most imports have no markup.
    from lxml import html
    from markdown_it import MarkdownIt

    if markup == MARKDOWN:
        parser = MarkdownIt().enable(["table", "strikethrough"])
        # A title such as "1. Herons" is not a list.
        source = parser.renderInline(source) if is_line else parser.render(source)
    root = html.document_fromstring(f"<html>{source}".encode(), html.HTMLParser(encoding="utf-8"))
    for hidden in list(root.iter("title", "script", "style", "template")):
        hidden.drop_tree()
    for block in root.iter(*BLOCKS):
        block.text, block.tail = _BLOCK_END + (block.text or ""), _BLOCK_END + (block.tail or "")
    paragraphs = (" ".join(part.split()) for part in root.text_content().split(_BLOCK_END))
    return (" " if is_line else "\n\n").join(filter(None, paragraphs))
