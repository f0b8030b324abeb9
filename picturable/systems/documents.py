"""Making documents of pictures and texts that belong to no dataset."""

from collections.abc import Callable, Sequence

from PIL.Image import Image

from picturable.errors import Refusal
from picturable.formats.datasets.records import MAX_TEXT_LENGTH, Record
from picturable.formats.storable import check_storable
from picturable.systems.base import Document
from picturable.text.analyser import analyse
from picturable.text.analysis import Analysis
from picturable.text.detection import detect_language, detect_languages
from picturable.text.languages import language_code
from picturable.text.phrases import noun_phrases


def document_of(
    picture: Image,
    text: str,
    title: str = "",
    image_offset: int | None = None,
    language: str | None = None,
) -> Document:
    """Analyses a text. If no language is given, it is detected."""
    check_storable([text, title])
    if max(len(text), len(title)) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text is over {MAX_TEXT_LENGTH:,} characters long.")
    if image_offset is not None and not 0 <= image_offset <= len(text):
        raise Refusal(f"The picture's position must be from 0 to {len(text)}, the text's length.")
    language = language_code(language) if language else detect_language(f"{title}\n{text}")
    analysed_title, analysed = analyse([title, text], language)
    return Document(analysed_title, analysed, image_offset, lambda: picture, noun_phrases(analysed))


def documents_of(
    records: Sequence[Record], pictures: Sequence[Callable[[], Image]], language: str = ""
) -> list[Document]:
    """Analyses many texts at once, and only once a text that several pictures share."""
    wholes = [f"{record.title}\n{record.text}" for record in records]
    languages = [language] * len(records) if language else detect_languages(wholes)
    analysed: dict[tuple[str, str], Analysis] = {}
    for code in set(languages):
        own = [record for record, its in zip(records, languages, strict=True) if its == code]
        texts = [record.title for record in own] + [record.text for record in own]
        analysed |= {(one.text, code): one for one in analyse(texts, code)}
    documents = []
    for record, picture, code in zip(records, pictures, languages, strict=True):
        title, text = analysed[record.title, code], analysed[record.text, code]
        documents.append(Document(title, text, record.image_offset, picture, noun_phrases(text)))
    return documents
