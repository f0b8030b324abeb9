"""`picturable.tag`: tags for one picture, with no database."""

from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from picturable.errors import Refusal

if TYPE_CHECKING:
    from PIL.Image import Image

    from picturable.systems.tagging import Tagged
    from picturable.text.indexes.vocabulary import Vocabulary


def tag(
    image: "str | PathLike[str] | bytes | Image",
    text: str = "",
    *,
    title: str = "",
    image_offset: int | None = None,
    model: "str | PathLike[str] | None" = None,
    k: int | None = None,
    threshold: float = 0,
    language: str | None = None,
    system: str | None = None,
    vocabulary: "str | PathLike[str] | None" = None,
    strict: bool = False,
    block: Iterable[str] = (),
) -> "Tagged":
    """Tags for a picture, from the text around it. There are at most `k`, by default ten.

    `model` is a folder from `picturable export model`, and `system` names a tagger that needs no
    training. The default is auto-vision, for which auto stands in if its model cannot be had.
    `language` is an ISO 639-1 code. Without one, it is detected. `vocabulary` is a file whose
    labels replace their synonyms, `strict` gives only its terms, and `block` has tags to drop.
    """
    # These modules take a second to import, which would slow `picturable.key` and the command line.
    from picturable.files import open_file
    from picturable.images import decoding
    from picturable.systems.catalogue import find_tagger
    from picturable.systems.documents import document_of
    from picturable.systems.ranker.exported import source_in
    from picturable.systems.tag_filter import TagFilter
    from picturable.systems.tagging import Tagger, untrained

    if isinstance(image, str | PathLike):
        with open_file(Path(image)) as file:
            image = file.read()
    picture = decoding.decode(image) if isinstance(image, bytes) else image.convert("RGB")
    if model and system:
        raise Refusal("Give a model or a system, and not both.")
    source = source_in(Path(model).resolve()) if model else None
    if system:
        source = untrained(find_tagger(system))
    blocked = frozenset([block] if isinstance(block, str) else block)
    tag_filter = TagFilter(_vocabulary(Path(vocabulary)) if vocabulary else None, strict, blocked)
    settings = {"k": k, "threshold": threshold or None}
    given = {name: value for name, value in settings.items() if value is not None}
    tagger = Tagger(source, given, tag_filter, is_named=source is not None)
    return tagger.tag(document_of(picture, text, title, image_offset, language))


def _vocabulary(path: Path) -> "Vocabulary":
    return _read_vocabulary(path.resolve(), path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=2)
def _read_vocabulary(path: Path, changed_at: int | None) -> "Vocabulary":
    """`changed_at` is only for the cache key."""
    from picturable.formats.knowledge.vocabularies import read_vocabulary_file
    from picturable.text.indexes.vocabulary import Vocabulary

    return Vocabulary(read_vocabulary_file(path))
