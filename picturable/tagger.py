"""`picturable.tag`: tags for one picture, with no database."""

from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from picturable.text.languages import note_on_missing_models

if TYPE_CHECKING:
    from PIL.Image import Image

    from picturable.systems.base import System, Tag

DEFAULT_TAG_COUNT = 10
UNTRAINED_NOTE = (
    "No ranker has been trained yet, so these come from tf, the best system that needs no training."
)


class Tagged(NamedTuple):
    system: str
    tags: "list[Tag]"
    note: str = ""
    """A message for the user when no trained model was available."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tags": [tag._asdict() for tag in self.tags]}


def tag(
    image: "str | PathLike[str] | bytes | Image",
    text: str,
    *,
    title: str = "",
    image_offset: int | None = None,
    model: "str | PathLike[str] | None" = None,
    k: int = DEFAULT_TAG_COUNT,
    threshold: float = 0,
    language: str | None = None,
) -> Tagged:
    """Tags for a picture, from the text around it.

    `model` is a folder from `picturable export model`. Without one, the tags come from the best
    system that needs no training, which gives no confidences, and the result's `note` says so.
    `language` is an ISO 639-1 code. Without one, it is detected.
    """
    # These modules take a second to import, which would slow `picturable.key` and the command line.
    from picturable.files import open_file
    from picturable.images import decoding
    from picturable.systems.documents import document_of, for_key_1

    if isinstance(image, str | PathLike):
        with open_file(Path(image)) as file:
            image = file.read()
    picture = decoding.decode(image) if isinstance(image, bytes) else image.convert("RGB")
    system = _load_system(Path(model).resolve() if model else None, k, threshold)
    document = document_of(picture, text, title, image_offset, language)
    if getattr(system, "key_version", None) == 1:
        document = for_key_1(document)
    system.check_reads(document.language)
    notes = ["" if model else UNTRAINED_NOTE, note_on_missing_models([document.language])]
    return Tagged(system.name, system.explain(document), " ".join(filter(None, notes)))


@lru_cache(maxsize=4)
def _load_system(model: Path | None, k: int, threshold: float) -> "System[Any]":
    from picturable.systems.base import Setup
    from picturable.systems.baselines.tf import TermFrequency
    from picturable.systems.ranker.exported import load_exported_model
    from picturable.text.profiles import Profile

    settings = {"k": k} | ({"threshold": threshold} if threshold else {})
    if model:
        return load_exported_model(model, settings)
    return TermFrequency(Setup(Profile.CONTENT_WORDS), settings)
