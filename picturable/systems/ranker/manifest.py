"""What a trained ranker's folder says about itself."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

from picturable.images.features import Feature
from picturable.text.languages import ENGLISH

FILE_NAME = "manifest.json"
# These weights, by profile, are those of every model whose manifest has none.
DEFAULT_PRIORS = Path(__file__).with_name("default_priors.json")


class Manifest(NamedTuple):
    system: str
    profile: str
    prior: dict[str, Any]
    """The weights of `auto` when the model was trained."""
    languages: list[str] = [ENGLISH]
    key_version: int = 1
    settings: dict[str, Any] = {}
    """The parameters of the run that the model was exported from."""
    feature: str = Feature.SIGLIP
    """The kind of the pictures' vectors, if the model has any."""
    familiarity: float = 0
    """Below this share of known words, a text is unlike those of the training."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / FILE_NAME).read_bytes())
        prior = json.loads(DEFAULT_PRIORS.read_bytes())[fields["profile"]]
        return cls(**{"prior": prior} | fields)

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(self._asdict()))
