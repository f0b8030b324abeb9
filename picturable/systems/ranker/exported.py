"""Opening a model that `picturable export model` wrote."""

import json
from pathlib import Path
from typing import Any

from picturable.errors import Refusal
from picturable.systems.base import Setup, System
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.vision import RankerVision
from picturable.text.profiles import Profile


def load_exported_model(folder: Path, settings: dict[str, Any]) -> System[Any]:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        kind = {ranker.name: ranker for ranker in (Ranker, RankerVision)}[manifest["system"]]
        system = kind(Setup(Profile(manifest["profile"])), settings)
        system.load(folder)
    except (OSError, ValueError, KeyError):
        raise Refusal(f"{folder} is not a folder that “picturable export model” wrote.") from None
    return system
