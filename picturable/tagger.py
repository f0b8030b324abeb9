"""`picturable.tag`: tags for one picture, with no database."""

from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from picturable.errors import NoModel, Refusal
from picturable.text.languages import note_on_missing_models

if TYPE_CHECKING:
    from PIL.Image import Image

    from picturable.systems.base import Document, System, Tag
    from picturable.text.indexes.vocabulary import Vocabulary

DEFAULT_TAG_COUNT = 10
STAND_IN_NOTE = "These tags come from the next usable system."


class Tagged(NamedTuple):
    system: str
    tags: "list[Tag]"
    note: str = ""
    """A message for the user, such as why another system stood in."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tags": [tag._asdict() for tag in self.tags]}


def tag(
    image: "str | PathLike[str] | bytes | Image",
    text: str = "",
    *,
    title: str = "",
    image_offset: int | None = None,
    model: "str | PathLike[str] | None" = None,
    k: int = DEFAULT_TAG_COUNT,
    threshold: float = 0,
    language: str | None = None,
    system: str | None = None,
    vocabulary: "str | PathLike[str] | None" = None,
    strict: bool = False,
    block: Iterable[str] = (),
) -> Tagged:
    """Tags for a picture, from the text around it.

    `model` is a folder from `picturable export model`, and `system` names a tagger that needs no
    training. The default is auto-vision if the vision extra is installed, and otherwise auto.
    `language` is an ISO 639-1 code. Without one, it is detected. `vocabulary` is a file whose
    labels replace their synonyms, `strict` gives only its terms, and `block` has tags to drop.
    """
    # These modules take a second to import, which would slow `picturable.key` and the command line.
    from picturable.files import open_file
    from picturable.images import decoding, siglip
    from picturable.systems.documents import document_of
    from picturable.systems.tag_filter import TagFilter

    if isinstance(image, str | PathLike):
        with open_file(Path(image)) as file:
            image = file.read()
    picture = decoding.decode(image) if isinstance(image, bytes) else image.convert("RGB")
    if model and system:
        raise Refusal("Give a model or a system, and not both.")
    name = system or ("auto-vision" if siglip.is_installed() else "auto")
    source = Path(model).resolve() if model else name
    document = document_of(picture, text, title, image_offset, language)
    blocked = frozenset([block] if isinstance(block, str) else block)
    tag_filter = TagFilter(_vocabulary(Path(vocabulary)) if vocabulary else None, strict, blocked)
    depth = tag_filter.depth(k)
    try:
        tagged = _tagged(_load_system(source, depth, threshold), document)
    except NoModel as error:
        if model or system or not document.title_and_text:
            raise
        stand_in = _load_system("auto", depth, threshold)
        tagged = _tagged(stand_in, document, f"{error} {STAND_IN_NOTE}")
    return tagged._replace(tags=tag_filter.apply(tagged.tags, document.language, k))


def _vocabulary(path: Path) -> "Vocabulary":
    return _read_vocabulary(path.resolve(), path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=2)
def _read_vocabulary(path: Path, changed_at: int | None) -> "Vocabulary":
    """`changed_at` is only for the cache key."""
    from picturable.formats.knowledge.vocabularies import read_vocabulary_file
    from picturable.text.indexes.vocabulary import Vocabulary

    return Vocabulary(read_vocabulary_file(path))


def _tagged(system: "System[Any]", document: "Document", note: str = "") -> Tagged:
    from picturable.systems.documents import for_key_1

    if getattr(system, "key_version", None) == 1:
        document = for_key_1(document)
    system.check_has_text(document)
    system.check_reads(document.language)
    notes = [note, note_on_missing_models([document.language])]
    return Tagged(system.name, system.explain(document), " ".join(filter(None, notes)))


@lru_cache(maxsize=4)
def _load_system(source: Path | str, k: int, threshold: float) -> "System[Any]":
    """`source` is the folder of an exported model, or the name of a system."""
    from picturable.systems.base import Setup, System
    from picturable.systems.catalogue import find_system
    from picturable.systems.ranker.exported import load_exported_model

    settings = {"k": k} | ({"threshold": threshold} if threshold else {})
    if isinstance(source, Path):
        return load_exported_model(source, settings)
    system_class = find_system(source)
    if missing := system_class.missing_extra():
        raise Refusal(f"{source} {missing}.")
    system = system_class(Setup(system_class.default_profile), settings)
    if system.learns or not isinstance(system, System):
        raise Refusal(f"{source} must first be run on a dataset.")
    return system
