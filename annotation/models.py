import math
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length
from django.urls import reverse
from django.utils import timezone

from annotation.campaigns.instructions import DEFAULT_INSTRUCTIONS
from corpus.models import Dataset, Item
from jobs.models import Job
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import NotFound

MAX_TAGS = 100
PROTOCOL = ("annotators_per_item", "min_tags", "min_approval", "cap", "instructions")


def _between(least: float, most: float) -> list[Callable[[float], None]]:
    return [validate_finite, MinValueValidator(least), MaxValueValidator(most)]


def validate_finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a number.")


class Annotator(models.Model):
    """The author of tags: an account, a crowd participant, a name in a file, or a model.

    An annotator outlives its user, so removing a person keeps their work without their name.
    """

    class Kind(models.TextChoices):
        ACCOUNT = "account"
        CROWD = "crowd"
        IMPORTED = "imported"
        # This kind stands in for the unknown voters of a file that holds only vote counts.
        COUNTS = "counts"
        MODEL = "model"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.ACCOUNT)
    # A participant id, or the name in an imported file. Blank for an account, which is shown by its
    # user name.
    label = models.CharField(max_length=150, blank=True, db_index=True)
    # For a crowd participant, the digest of a secret that only the browser they joined in holds.
    browser = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        if not self.label:
            return self.user.username if self.user else f"removed:{self.pk}"
        # No user name has a colon, so a participant cannot pass for an account.
        return f"crowd:{self.label}" if self.kind == self.Kind.CROWD else self.label


class Campaign(models.Model):
    """The collection of people's tags for a dataset. Defaults follow Leong et al., section 3."""

    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="campaigns")
    # The knowledge source that phrases come from. Null means the built-in starter source.
    phrases = models.ForeignKey(Knowledge, models.RESTRICT, null=True, blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    # The label of the order from `corpus.orders` that chose the items, if any. Items chosen in such
    # an order are not a random sample.
    sampled = models.TextField(blank=True)
    # In a judging campaign, people mark the tags of the runs with these names right or wrong.
    judges = models.JSONField(default=list, blank=True)
    pool_depth = models.PositiveSmallIntegerField(
        "tags from each run",
        default=10,
        db_default=10,
        validators=_between(1, 20),
        help_text="A tag that several runs give is judged once.",
    )
    is_ready = models.BooleanField(default=False)
    is_paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    instructions = models.TextField(default=DEFAULT_INSTRUCTIONS, max_length=20_000)
    annotators_per_item = models.PositiveSmallIntegerField(default=5, validators=_between(1, 100))
    min_tags = models.PositiveSmallIntegerField(
        "fewest tags",
        default=5,
        validators=_between(1, MAX_TAGS),
        help_text="Forms of one word, such as “train” and “trains”, count once.",
    )
    min_approval = models.FloatField(
        "lowest approval rate",
        default=98,
        validators=_between(0, 100),
        help_text="In percent, over all campaigns.",
    )
    min_reviewed = models.PositiveIntegerField(
        "reviewed answers before the rate applies",
        default=50,
        validators=_between(1, 100_000),
        help_text="With 50, and a rate of 98%, a single rejection shuts nobody out.",
    )
    lease_minutes = models.FloatField(
        "minutes to answer",
        default=30,
        validators=_between(0.01, 100_000),
        help_text="After this, a picture that was left open goes to someone else.",
    )
    cap = models.PositiveIntegerField(
        "most pictures per person",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Leave empty for no cap.",
    )
    check_every = models.PositiveSmallIntegerField(
        default=10,
        validators=_between(2, 1000),
        help_text="If there are check items, one picture in this many is a check.",
    )
    open_to_all = models.BooleanField(
        "open to every account",
        default=True,
        help_text="Otherwise only to those who are added, or who join by a link.",
    )

    # An empty secret means that its link is turned off.
    invitation_secret = models.CharField(max_length=64, blank=True, db_index=True)
    crowd_secret = models.CharField(max_length=64, blank=True, db_index=True)
    participant_parameter = models.SlugField(
        default="PROLIFIC_PID",
        help_text="The part of the crowd link that holds a participant's id.",
    )
    completion_code = models.CharField(
        max_length=100, blank=True, help_text="Shown to a crowd participant who has finished."
    )
    completion_url = models.CharField(
        "completion address",
        max_length=500,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="If given, a crowd participant who has finished is sent here instead.",
    )

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.name])

    @classmethod
    def named(cls, name: str) -> "Campaign":
        try:
            return cls.objects.get(name=name)
        except cls.DoesNotExist:
            # Unlike other "not found" messages, this message lists no names, because the person
            # asking may be an annotator.
            raise NotFound(f"There is no campaign named “{name}”.") from None

    def annotators(self) -> models.QuerySet[Annotator]:
        """Returns the campaign's members and everyone who has worked on it."""
        members = Q(pk__in=self.memberships.values("annotator"))
        workers = Q(pk__in=self.assignments.values("annotator"))
        return Annotator.objects.filter(members | workers).select_related("user").order_by("pk")

    @property
    def is_judging(self) -> bool:
        return bool(self.judges)

    @property
    def protocol(self) -> dict[str, Any]:
        """The settings that a frozen gold records."""
        phrases = str(self.phrases or "the noun phrases and names in each text")
        return {name: getattr(self, name) for name in PROTOCOL} | {"phrases": phrases}

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.lease_minutes)


class Membership(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="memberships")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "annotator"], name="member_once"),
        ]


class Participation(models.Model):
    """One paid visit of a crowd participant to a campaign, which Prolific calls a submission."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participations")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="participations")
    # These are blank if the crowd link did not give them.
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    # New answers go to the participation that the participant entered last.
    entered_at = models.DateTimeField(default=timezone.now)
    # This is set when the completion code is earned, and nothing ever clears it.
    completed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["annotator", "campaign", "study_id", "session_id"],
                name="one_participation_per_session",
            ),
        ]


class Task(models.Model):
    """An item in a campaign, with a seat for each annotator that the item needs.

    An open assignment takes a seat, and so does an answer that has not been rejected.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks")
    item = models.ForeignKey(Item, models.RESTRICT, related_name="tasks")
    position = models.BigIntegerField()
    seats = models.PositiveSmallIntegerField()
    taken = models.PositiveSmallIntegerField(default=0)
    is_withdrawn = models.BooleanField(default=False)
    # Such a task comes back by itself when the dataset brings its item back.
    is_withdrawn_by_exclusion = models.BooleanField(default=False)
    # For a check item, which tests annotators, the tags that a careful annotator would pick from.
    known_tags = models.JSONField(null=True)

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(
                fields=["campaign", "position"],
                condition=Q(taken__lt=F("seats"), is_withdrawn=False),
                name="free_tasks",
            ),
            models.Index(
                fields=["campaign", "position"],
                condition=Q(known_tags__isnull=False),
                name="check_tasks",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["item", "campaign"], name="one_task_per_item"),
            models.CheckConstraint(condition=Q(taken__lte=F("seats")), name="never_overfilled"),
        ]


class Offer(models.Model):
    """The words and phrases that may be picked in a task, fixed when the campaign opens.

    Both fields have the form of `annotation.work.spans.Candidates`.
    """

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="offer")
    words = models.JSONField()
    phrases = models.JSONField()
    # A judging campaign offers no words or phrases, but these tags of its runs.
    pool = models.JSONField(default=list)


class State(models.TextChoices):
    OPEN = "open"
    EXPIRED = "expired"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"


STANDING = (State.SUBMITTED, State.APPROVED)
REVIEWED = (State.APPROVED, State.REJECTED)
ANSWERED = (*STANDING, State.REJECTED)


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> "AssignmentQuerySet":
        """Selects the answers that go into exports and golds."""
        return self.filter(state__in=STANDING, is_extra=False, task__is_withdrawn=False)


class Assignment(models.Model):
    """One annotator's work on one task, from the claim to the review."""

    # This repeats the task's campaign, so that constraints and indexes can use it.
    campaign = models.ForeignKey(
        Campaign, models.CASCADE, db_index=False, related_name="assignments"
    )
    task = models.ForeignKey(Task, models.CASCADE, db_index=False, related_name="assignments")
    annotator = models.ForeignKey(
        Annotator, models.PROTECT, db_index=False, related_name="assignments"
    )
    # A crowd participant's assignment gets its participation when it is answered or skipped.
    participation = models.ForeignKey(
        Participation, models.SET_NULL, null=True, related_name="assignments"
    )
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    # A check item goes to every annotator. An assignment is extra, and holds no seat, if the task's
    # seats were already full.
    is_extra = models.BooleanField(default=False)
    # Why the assignment was skipped, flagged or rejected.
    reason = models.TextField(blank=True)
    claimed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    # The last verdict that an imported file gave, which tells a new verdict from a repeated one.
    imported_verdict = models.CharField(max_length=16, blank=True, db_default="")
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "state", "expires_at"]),
            models.Index(fields=["annotator", "state", "campaign"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["task", "annotator"], name="once_per_person"),
            models.UniqueConstraint(
                fields=["annotator", "campaign"],
                condition=Q(state="open"),
                name="one_open_at_a_time",
            ),
        ]


class Tag(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, db_index=False, related_name="tags")
    rank = models.PositiveSmallIntegerField()
    text = models.TextField()
    # `item.text[start:end]` is `text`. Only an imported tag that is not in the text has no span.
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    mark = models.CharField(max_length=8, blank=True, db_default="")

    class Meta:
        ordering = ["assignment_id", "rank"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "rank"], name="one_tag_per_rank"),
            models.CheckConstraint(
                condition=Q(end=F("start") + Length("text")), name="span_fits_its_text"
            ),
        ]


class StoredFigures(models.Model):
    """The cached statistics of a large campaign, written by `annotation.statistics.cache`."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.JSONField()
    counted_at = models.DateTimeField()
    dashboard = models.JSONField()
    records = models.JSONField()
