"""`picturable.tag`."""

from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

    from picturable.systems.base import System
    from picturable.systems.single import Tagged


def tag(
    image: "str | PathLike[str] | bytes | Image",
    text: str,
    *,
    title: str = "",
    image_offset: int | None = None,
    model: "str | PathLike[str] | None" = None,
    k: int = 10,
    threshold: float = 0,
) -> "Tagged":
    """Tags for a picture, from the text around it.

    `model` is a folder from `picturable export model`. Without one, the tags come from the best
    system that needs no training, which gives no confidences, and the result's `note` says so.
    """
    # These take a second to import, which `picturable.key` and the command should not pay.
    from picturable.files import open_file
    from picturable.images import decoding
    from picturable.systems import single

    if isinstance(image, str | PathLike):
        with open_file(Path(image)) as file:
            image = file.read()
    picture = decoding.decode(image) if isinstance(image, bytes) else image.convert("RGB")
    system = _system(Path(model).resolve() if model else None, k, threshold)
    tags = system.explain(single.document_of(picture, text, title, image_offset))
    return single.Tagged(system.name, tags, "" if model else single.UNTRAINED)


@lru_cache(maxsize=4)
def _system(model: Path | None, k: int, threshold: float) -> "System[Any]":
    from picturable.systems.base import Setup
    from picturable.systems.baselines.tf import TermFrequency
    from picturable.systems.single import exported_model
    from picturable.text.profiles import Profile

    settings = {"k": k} | ({"threshold": threshold} if threshold else {})
    if model:
        return exported_model(model, settings)
    return TermFrequency(Setup(Profile.CONTENT_WORDS), settings)
