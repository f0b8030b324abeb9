from annotation.models.annotators import Annotator
from annotation.models.campaigns import (
    CAMPAIGN_KINDS,
    MAX_TAGS,
    Campaign,
    Membership,
    Participation,
    validate_finite,
)
from annotation.models.study import Consent, ConsentText, Enrolment, Practice, PracticeAnswer
from annotation.models.work import (
    ANSWERED,
    PAID,
    REVIEWED,
    STANDING,
    Assignment,
    Offer,
    State,
    StoredFigures,
    StoredRecord,
    Tag,
    Task,
)

__all__ = [
    "ANSWERED",
    "CAMPAIGN_KINDS",
    "MAX_TAGS",
    "PAID",
    "REVIEWED",
    "STANDING",
    "Annotator",
    "Assignment",
    "Campaign",
    "Consent",
    "ConsentText",
    "Enrolment",
    "Membership",
    "Offer",
    "Participation",
    "Practice",
    "PracticeAnswer",
    "State",
    "StoredFigures",
    "StoredRecord",
    "Tag",
    "Task",
    "validate_finite",
]
