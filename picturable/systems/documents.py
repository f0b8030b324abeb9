"""Making a `Document` of a picture and a text that belong to no dataset."""

from PIL.Image import Image

from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH
from picturable.formats.storable import check_storable
from picturable.systems.base import Document
from picturable.text.analyser import analyse
from picturable.text.phrases import compounds_and_names


def document_of(
    picture: Image,
    text: str,
    title: str = "",
    image_offset: int | None = None,
) -> Document:
    check_storable([text, title])
    if not text.strip():
        raise Refusal("The text is empty.")
    if max(len(text), len(title)) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    if image_offset is not None and not 0 <= image_offset <= len(text):
        raise Refusal(f"The picture's position must be from 0 to {len(text)}, the text's length.")
    analysed_title, analysed = analyse([title, text])
    return Document(
        analysed_title, analysed, image_offset, lambda: picture, compounds_and_names(analysed)
    )
