"""A campaign's tasks, and the answers that people give to them."""

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length

from annotation.models.annotators import Annotator
from annotation.models.campaigns import Campaign, Participation
from annotation.models.fields import CandidatesField
from corpus.models import Item


class TaskQuerySet(models.QuerySet["Task"]):
    def checks(self) -> "TaskQuerySet":
        return self.filter(known_tags__isnull=False)

    def checks_in_use(self) -> "TaskQuerySet":
        return self.checks().filter(is_withdrawn=False)

    def wanted(self) -> "TaskQuerySet":
        """Selects the tasks that the campaign collects answers for."""
        return self.filter(is_withdrawn=False, seats__gt=0)


class Task(models.Model):
    """An item in a campaign, with a seat for each annotator that the item needs.

    An open assignment takes a seat, and so does an answer that has not been rejected. A check or
    a practice picture from outside the campaign's pictures has no seats.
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

    objects = TaskQuerySet.as_manager()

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
            models.Index(
                fields=["campaign", "position"],
                condition=Q(is_withdrawn=True),
                name="withdrawn_tasks",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["item", "campaign"], name="one_task_per_item"),
            models.CheckConstraint(condition=Q(taken__lte=F("seats")), name="never_overfilled"),
        ]


class Offer(models.Model):
    """The words and phrases that may be picked in a task, fixed when the campaign opens."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="offer")
    words = CandidatesField()
    phrases = CandidatesField()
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
    # The author has withdrawn from the study, so the answer has lost its tags.
    WITHDRAWN = "withdrawn"


STANDING = (State.SUBMITTED, State.APPROVED)
REVIEWED = (State.APPROVED, State.REJECTED)
ANSWERED = (*STANDING, State.REJECTED)
PAID = (*STANDING, State.WITHDRAWN)


class Exclusion(models.TextChoices):
    """What an admin has left out of the gold, so that undoing one leaves the other."""

    ANSWER = "answer"
    PERSON = "person"


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> "AssignmentQuerySet":
        """Selects the answers that go into exports and golds."""
        return self.filter(state__in=STANDING, is_extra=False, task__is_withdrawn=False)

    def skipped(self) -> "AssignmentQuerySet":
        return self.filter(state__in=(State.SKIPPED, State.FLAGGED))

    def skipped_checks(self) -> "AssignmentQuerySet":
        """These count as failed, or skipping would be a way round the checks."""
        return self.skipped().filter(task__known_tags__isnull=False, task__is_withdrawn=False)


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
    # seats were already full, or if it is excluded.
    is_extra = models.BooleanField(default=False)
    exclusion = models.CharField(max_length=8, choices=Exclusion, blank=True, db_default="")
    exclusion_reason = models.TextField(blank=True, db_default="")
    # The page reported that one of the person's own words was pasted.
    has_pasted = models.BooleanField(default=False, db_default=False)
    # The answer has fewer tags than the campaign's minimum, because its author found no more.
    nothing_more_fits = models.BooleanField(default=False, db_default=False)
    # Why the assignment was skipped, flagged or rejected.
    reason = models.TextField(blank=True)
    claimed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    # The time spent on the picture, or null if that is not known.
    seconds = models.FloatField(null=True)
    # The last verdict that an imported file gave, which tells a new verdict from a repeated one.
    imported_verdict = models.CharField(max_length=16, blank=True, db_default="")
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "state", "id"]),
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
    # `item.text[start:end]` is `text`. Own words, and imported tags that are not in the text, have
    # no span.
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    mark = models.CharField(max_length=8, blank=True, db_default="", default="")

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
    stored_at = models.DateTimeField(auto_now=True)
    dashboard = models.JSONField()


class StoredRecord(models.Model):
    """One annotator's part of a campaign's `StoredFigures`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, db_index=False, related_name="+")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="+")
    figures = models.JSONField()
    has_signs = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "annotator"], name="one_stored_record")
        ]
