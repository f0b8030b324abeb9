from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from jobs.pipeline import PIPELINES, READ_FILES, SHORT_QUEUE, Stage

USUAL_WAIT = timedelta(seconds=15)


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=32)
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    # What the job is about, such as "dataset:3", so that a page can list its own jobs.
    subject = models.CharField(max_length=64, db_index=True)
    result_url = models.TextField(blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    queue = models.CharField(max_length=32, default=SHORT_QUEUE)
    # A command works through its job by itself, and workers leave that job alone.
    foreground = models.BooleanField(default=False)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    stage_index = models.IntegerField(default=-1)
    # The stages before it had nothing to do, and are no part of the progress.
    first_stage_index = models.PositiveIntegerField(default=0)
    steps_in_stage = models.PositiveIntegerField(default=0)
    steps_done = models.PositiveIntegerField(default=0)
    # How far a stage that is one long step has come, from 0 to 1.
    step_fraction = models.FloatField(default=0)
    # For a job that reads a file: {"added", "unchanged", "rejected": [{"where", "reason"}]}.
    report = models.JSONField(null=True)
    error = models.TextField(blank=True)
    traceback = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(auto_now=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def stages(self) -> tuple[Stage, ...]:
        return PIPELINES[self.kind]

    @property
    def stage(self) -> Stage:
        return self.stages[self.stage_index]

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    def tells(self, user: User) -> bool:
        """Whether someone may read the error and the report, which can quote an admin's file."""
        return self.kind not in READ_FILES or user.is_admin or self.owner_id == user.pk

    def error_for(self, user: User) -> str:
        return self.error if self.tells(user) or not self.error else "An admin can see the cause."

    @property
    def waits_unusually_long(self) -> bool:
        return self.state == self.State.QUEUED and timezone.now() - self.touched_at > USUAL_WAIT

    @property
    def progress(self) -> float:
        """A percentage."""
        if self.state == self.State.DONE:
            return 100.0
        behind = sum(
            stage.weight for stage in self.stages[self.first_stage_index : self.stage_index]
        )
        current = (
            self.stage.weight * (self.steps_done + self.step_fraction) / max(self.steps_in_stage, 1)
        )
        whole = sum(stage.weight for stage in self.stages[self.first_stage_index :])
        return 100 * (behind + current) / whole


class Step(models.Model):
    """A chunk of the job's current stage that is still to be done. Finished steps are deleted."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    chunk = models.JSONField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Set while a process holds the step. The token tells that process from a later holder.
    holder = models.UUIDField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
