"""What a package needs to add a tagger or an illustrator. docs/systems.md shows how."""

from picturable.images.features import Feature
from picturable.systems.base import Document, Example, Parameters, System, Training
from picturable.systems.illustrators.base import (
    Illustrator,
    IllustratorParameters,
    PoolImage,
    Query,
)
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile

__all__ = [
    "Analysis",
    "Document",
    "Example",
    "Feature",
    "Illustrator",
    "IllustratorParameters",
    "Parameters",
    "PoolImage",
    "Profile",
    "Query",
    "System",
    "Training",
]
