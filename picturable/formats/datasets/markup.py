"""Texts that were saved as HTML or Markdown: telling them, and turning them into plain text."""

import re
from dataclasses import replace

from picturable.errors import Refusal
from picturable.formats.datasets.records import CAPTIONS, Record, captions_in

PLAIN, HTML, MARKDOWN = "text", "html", "markdown"
MARKUPS = {PLAIN: "plain text", HTML: "HTML", MARKDOWN: "Markdown"}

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
INLINE = (
    "a abbr b big body cite code del dl em font html i img ins mark ol q s small span strike "
    "strong sub sup tbody tfoot thead time u ul wbr"
).split()
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)", re.IGNORECASE)
# This marks the ends of blocks, because a line break in HTML's source is only a space.
_BLOCK_END = "\N{PARAGRAPH SEPARATOR}"


def markup_in(*texts: str) -> str | None:
    """Returns the markup that the texts seem to be written in, if any."""
    return next((name for name, sign in _SIGNS.items() if any(map(sign.search, texts))), None)


def is_plainly_html(text: str) -> bool:
    """Whether the text has elements or entities, and nothing that converting it would lose.

    A text that is about HTML names a script, or leaves an element open, in the midst of its prose.
    """
    if not _SIGNS[HTML].search(text.lower()):
        return False
    tags = {(slash, name.lower()) for slash, name in _TAG.findall(text)}
    if text.lstrip().startswith("<") and any(name in BLOCKS for _, name in tags):
        return True
    return all(
        name in (*BLOCKS, *INLINE) and (name in ("br", "hr", "img", "wbr") or ("/", name) in tags)
        for _, name in tags
    )


def _markup_of(text: str) -> str:
    return HTML if is_plainly_html(text) else PLAIN


def as_imported(text: str) -> str:
    return _plain(text, _markup_of(text))


def without_markup(record: Record, markup: str) -> Record:
    """Converts a record's text, title and caption, and moves the picture's offset along.

    If no markup is named, those of them that are plainly HTML are converted.
    """
    text_markup = markup or _markup_of(record.text)
    text, offset = _plain(record.text, text_markup), record.image_offset
    if record.text and not text:
        raise Refusal("The text has nothing but markup.")
    if offset is not None:
        offset = min(len(_plain(record.text[:offset], text_markup)), len(text))
    title, *captions = (
        _plain(line, markup or _markup_of(line), is_line=True)
        for line in (record.title, *captions_in(record.caption, record.extra))
    )
    extra = record.extra | ({CAPTIONS: captions} if captions[1:] else {})
    converted = replace(record, text=text, image_offset=offset, title=title)
    return replace(converted, caption="\n".join(captions), extra=extra)


def _plain(source: str, markup: str, *, is_line: bool = False) -> str:
    if markup == PLAIN:
        return source
    # These libraries are slow to import, and most imports have no markup.
    from lxml import html
    from markdown_it import MarkdownIt

    if markup == MARKDOWN:
        parser = MarkdownIt().enable(["table", "strikethrough"])
        # A title such as "1. Herons" is not a list.
        source = parser.renderInline(source) if is_line else parser.render(source)
    # The parser would make a sign of the "&copy" in "?a=1&copy=2".
    source = re.sub(r"&(?!#?\w+;)", "&amp;", source)
    if markup == HTML and re.search("<br", source, re.IGNORECASE) and "</p>" not in source.lower():
        source = re.sub(r"\n[ \t]*\n", "<br>", source)
    root = html.document_fromstring(f"<html>{source}".encode(), html.HTMLParser(encoding="utf-8"))
    for hidden in list(root.iter("title", "script", "style", "template")):
        hidden.drop_tree()
    if not is_line and not any(name.lower() in BLOCKS for _, name in _TAG.findall(source)):
        # With no blocks, the line ends are all the layout that the text has.
        return str(root.text_content()).strip()
    for block in root.iter(*BLOCKS):
        block.text, block.tail = _BLOCK_END + (block.text or ""), _BLOCK_END + (block.tail or "")
    paragraphs = (" ".join(part.split()) for part in root.text_content().split(_BLOCK_END))
    return (" " if is_line else "\n\n").join(filter(None, paragraphs))
