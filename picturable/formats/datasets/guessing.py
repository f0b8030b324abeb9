"""Guessing what a source's columns hold, where they do not have the import fields' names."""

from collections.abc import Mapping, Sequence
from typing import Any

from picturable.formats.csv_files import loose_name
from picturable.images.decoding import PICTURE_SUFFIXES

# The usual column names for each import field, in `loose_name` form, with the likeliest first.
USUAL_NAMES = {
    name: (name, *others.split())
    for name, others in {
        "id": "key uid uuid item_id image_id identifier name",
        "image": "file_name filename img image_path image_file image_url img_url image_link "
        "picture photo file path jpg url",
        "text": "body content article context document page_text full_text description",
        "title": "headline heading page_title subject",
        "caption": "image_caption figcaption legend",
        "alt": "alt_text alternative_text",
        "image_offset": "offset",
        "split": "set subset partition",
        "language": "lang language_code locale",
        "source_url": "page_url link source url",
        "license": "licence rights usage_terms",
        "credit": "author photographer creator artist attribution copyright",
    }.items()
}


def guess_mapping(
    rows: Sequence[Mapping[str, Any]], chosen: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Guesses the column for each import field, from the columns' names and then their values.

    The guess is only a suggestion for the user to check. The `chosen` fields keep their columns.
    """
    unused = {loose_name(column): column for row in rows for column in row}
    mapping = dict(chosen or {})
    for name, usual in USUAL_NAMES.items():
        found = next((alias for alias in usual if alias in unused), None)
        if found and name not in mapping:
            mapping[name] = unused.pop(found)
    values = {column: [row.get(column) for row in rows] for column in unused.values()}
    pictures = [column for column in values if any(map(is_like_a_picture, values[column]))]
    if "image" not in mapping and pictures:
        mapping["image"] = pictures[0]
    word_counts = {column: _words_of_prose(values[column]) for column in values}
    captions = _words_of_prose([row.get(mapping.get("caption", "")) for row in rows])
    if "text" not in mapping and max(word_counts.values(), default=0) > max(
        3 * len(rows), captions
    ):
        mapping["text"] = max(word_counts, key=word_counts.__getitem__)
    elif "text" not in mapping and "caption" in mapping:
        mapping["text"] = mapping.pop("caption")
    return mapping


def caption_as_text(row: dict[str, Any], mapping: Mapping[str, str]) -> dict[str, Any]:
    """Uses the caption as the text, in a row that has a caption but no text.

    The row then has no caption, because a caption that served as both input and gold standard would
    give the answers away. Of several captions, only the first becomes the text.
    """
    columns = set(map(loose_name, row))
    if mapping.get("text", "text") != "text" or not columns.isdisjoint(USUAL_NAMES["text"]):
        return row
    column = next((name for name in row if loose_name(name) == "caption"), None)
    if column and isinstance(row[column], list):
        return row | {"text": next(iter(row[column]), ""), column: row[column][1:]}
    return {"text" if name == column else name: value for name, value in row.items()}


def _words_of_prose(cells: Sequence[Any]) -> int:
    """A notice that every row repeats is no text, and neither is a list of keywords."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    words = sum(len(text.split()) for text in texts)
    is_list = 3 * sum(text.count(",") + text.count(";") for text in texts) > words
    return (
        0
        if is_list or (len(texts) > 2 and len(set(texts)) == 1 and words < 15 * len(texts))
        else words
    )


def is_like_a_picture(value: Any) -> bool:
    path = value.strip().partition("?")[0] if isinstance(value, str) else ""
    return isinstance(value, bytes) or path.casefold().endswith(PICTURE_SUFFIXES)
