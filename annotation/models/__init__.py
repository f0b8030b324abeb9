from annotation.models.annotators import Annotator
from annotation.models.campaigns import (
    MAX_TAGS,
    Campaign,
    Membership,
    Participation,
    validate_finite,
)
from annotation.models.work import (
    ANSWERED,
    REVIEWED,
    STANDING,
    Assignment,
    Offer,
    State,
    StoredFigures,
    Tag,
    Task,
)

__all__ = [
    "ANSWERED",
    "MAX_TAGS",
    "REVIEWED",
    "STANDING",
    "Annotator",
    "Assignment",
    "Campaign",
    "Membership",
    "Offer",
    "Participation",
    "State",
    "StoredFigures",
    "Tag",
    "Task",
    "validate_finite",
]
