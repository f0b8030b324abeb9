import math
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length
from django.urls import reverse

from annotation.campaigns.instructions import DEFAULT_INSTRUCTIONS
from corpus.models import Dataset, Item
from jobs.models import Job
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import NotFound

MAX_TAGS = 100


def _between(least: float, most: float) -> list[Callable[[float], None]]:
    return [validate_finite, MinValueValidator(least), MaxValueValidator(most)]


def validate_finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a number.")


class Annotator(models.Model):
    """Whoever gave tags. It outlives its user, so removing a person keeps their work, unnamed."""

    class Kind(models.TextChoices):
        ACCOUNT = "account"
        CROWD = "crowd"
        IMPORTED = "imported"
        # Stands in for the unknown voters of a file that holds only counts.
        COUNTS = "counts"
        MODEL = "model"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.ACCOUNT)
    # A participant id, or the name in an imported file. An account goes by its user's name.
    label = models.CharField(max_length=150, blank=True, db_index=True)
    # For a participant, the digest of a secret that only the browser they joined in holds.
    browser = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        if not self.label:
            return self.user.username if self.user else f"removed:{self.pk}"
        # No user name has a colon, so a participant cannot pass for an account.
        return f"crowd:{self.label}" if self.kind == self.Kind.CROWD else self.label


class Campaign(models.Model):
    """The defaults are those of Leong et al., section 3."""

    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="campaigns")
    # Null stands for the starter source.
    phrases = models.ForeignKey(Knowledge, models.RESTRICT, null=True, blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    # If it takes items in one of `corpus.orders`, and so no random sample: that order's label.
    sampled = models.TextField(blank=True)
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
        help_text="In percent. People with no reviewed work are admitted.",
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

    # A link is off while its secret is empty.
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
            # Unlike other refusals it lists no names: an annotator may be the one who asks.
            raise NotFound(f"There is no campaign named “{name}”.") from None

    def annotators(self) -> models.QuerySet[Annotator]:
        """Its members, and all who have worked on it."""
        members = Q(pk__in=self.memberships.values("annotator"))
        workers = Q(pk__in=self.assignments.values("annotator"))
        return Annotator.objects.filter(members | workers).select_related("user").order_by("pk")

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


class Task(models.Model):
    """An item in a campaign. It has a seat for each annotator; a claim or an answer takes one."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks")
    item = models.ForeignKey(Item, models.RESTRICT, related_name="tasks")
    position = models.BigIntegerField()
    seats = models.PositiveSmallIntegerField()
    taken = models.PositiveSmallIntegerField(default=0)
    is_withdrawn = models.BooleanField(default=False)
    # The spellings that a careful annotator would pick from, if this is a check item.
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
    """What may be picked in a task, as `spans.Candidates`. It is fixed when the campaign opens."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="offer")
    words = models.JSONField()
    phrases = models.JSONField()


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
        """The work that goes into exports and golds."""
        return self.filter(state__in=STANDING, is_extra=False, task__is_withdrawn=False)


class Assignment(models.Model):
    """One person's turn at one task, from the claim to the review."""

    # The task's campaign again, so that constraints and indexes can use it.
    campaign = models.ForeignKey(
        Campaign, models.CASCADE, db_index=False, related_name="assignments"
    )
    task = models.ForeignKey(Task, models.CASCADE, db_index=False, related_name="assignments")
    annotator = models.ForeignKey(
        Annotator, models.PROTECT, db_index=False, related_name="assignments"
    )
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    # A check item goes to everyone. Those who come after its seats are full hold none.
    is_extra = models.BooleanField(default=False)
    # Why it was skipped, flagged or rejected.
    reason = models.TextField(blank=True)
    claimed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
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

    class Meta:
        ordering = ["assignment_id", "rank"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "rank"], name="one_tag_per_rank"),
            models.CheckConstraint(
                condition=Q(end=F("start") + Length("text")), name="span_fits_its_text"
            ),
        ]


class StoredFigures(models.Model):
    """What `counting` last found for a large campaign. It is only ever a cache."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.JSONField()
    counted_at = models.DateTimeField()
    dashboard = models.JSONField()
    records = models.JSONField()
