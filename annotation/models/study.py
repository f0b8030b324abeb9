"""What comes before and after the tagging: consent, practice and questionnaires."""

from django.db import models

from annotation.models.annotators import Annotator
from annotation.models.campaigns import Campaign
from annotation.models.work import Task


class Ending(models.TextChoices):
    """The ways to leave without finishing. Each has the campaign setting `VALUE_code`."""

    DECLINED = "declined", "declined"
    FAILED_PRACTICE = "failed_practice", "failed the practice"
    STOPPED = "stopped", "stopped"
    WITHDRAWN = "withdrawn", "withdrew"
    FULL = "full", "found no picture"


class EnrolmentQuerySet(models.QuerySet["Enrolment"]):
    def withdrawn(self) -> "EnrolmentQuerySet":
        return self.exclude(withdrawn_at=None)

    def excluded(self) -> "EnrolmentQuerySet":
        return self.exclude(exclusion_reason="")


class Enrolment(models.Model):
    """How far one person has come through a campaign's steps."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="enrolments")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="enrolments")
    # The version of the consent form that the person has agreed to, or 0.
    consent_version = models.PositiveIntegerField(default=0)
    has_declined = models.BooleanField(default=False)
    # The verdict is stored, so that a later change of the pass mark does not alter it.
    passed_practice = models.BooleanField(null=True)
    # Each is a list of [question, answer], or null until the questionnaire is sent.
    answers_before = models.JSONField(null=True)
    answers_after = models.JSONField(null=True)
    # The practice pictures and questionnaires that are owed pay, even if their answers are deleted.
    paid_steps = models.PositiveIntegerField(default=0)
    # The rule on failed checks has stopped the person. It overlooks the forgiven ones.
    is_stopped = models.BooleanField(default=False)
    forgiven_checks = models.PositiveIntegerField(default=0)
    # If this is not blank, the person is paid, but left out of the gold.
    exclusion_reason = models.TextField(blank=True, default="")
    # The signs that an admin has seen, and has kept the person in spite of.
    cleared_signs = models.JSONField(default=list)
    withdrawn_at = models.DateTimeField(null=True)
    # The golds or judgments that held the person's answers when they withdrew.
    frozen_in = models.JSONField(default=list)
    # After a withdrawal, this recognises the person's name in a file, even once the name is erased.
    name_digest = models.CharField(max_length=64, blank=True, default="")

    objects = EnrolmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "annotator"], name="enrolled_once"),
        ]

    @property
    def ending(self) -> Ending | None:
        if self.withdrawn_at:
            return Ending.WITHDRAWN
        if self.is_stopped or self.exclusion_reason:
            return Ending.STOPPED
        if self.passed_practice is False:
            return Ending.FAILED_PRACTICE
        return Ending.DECLINED if self.has_declined else None


class ConsentText(models.Model):
    """One version of a campaign's consent form. It never changes."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="consent_texts")
    version = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="one_consent_version"),
        ]


class Consent(models.Model):
    """One decision of one person. A later decision adds a row."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="consents")
    form = models.ForeignKey(ConsentText, models.CASCADE, related_name="+")
    is_given = models.BooleanField()
    decided_at = models.DateTimeField(auto_now_add=True)


class PracticeQuerySet(models.QuerySet["Practice"]):
    def in_use(self) -> "PracticeQuerySet":
        return self.filter(task__item__is_excluded=False)


class Practice(models.Model):
    """A picture that people tag first, to be told how they did. Its task is withdrawn."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="practices")
    task = models.OneToOneField(Task, models.CASCADE, related_name="practice")
    known_tags = models.JSONField()
    explanation = models.TextField(blank=True)

    objects = PracticeQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]


class PracticeAnswer(models.Model):
    """A person's last try at a practice picture."""

    MAX_TRIES = 2

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="practice_answers")
    practice = models.ForeignKey(Practice, models.CASCADE, related_name="answers")
    tags = models.JSONField()
    has_passed = models.BooleanField()
    tries = models.PositiveSmallIntegerField(default=MAX_TRIES)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "practice"], name="practised_once"),
        ]

    @property
    def is_final(self) -> bool:
        return self.has_passed or self.tries >= self.MAX_TRIES
