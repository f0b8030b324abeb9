from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from common.labels import with_label
from jobs.queues import SHORT_QUEUE

MAX_USUAL_WAIT = timedelta(seconds=15)


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def in_a_step(self) -> "JobQuerySet":
        """The jobs that a live process is working on. A cancelled job may still be among them."""
        heard_since = timezone.now() - timedelta(seconds=settings.SILENCE_SECONDS)
        held = Step.objects.filter(holder__isnull=False, heartbeat_at__gte=heard_since)
        return self.filter(pk__in=held.values("job"))

    def unattended(self) -> "JobQuerySet":
        """The waiting jobs of a queue in which no worker has been heard for a while."""
        heard_since = timezone.now() - timedelta(seconds=settings.SILENCE_SECONDS)
        for_workers = Job.objects.filter(foreground=False)
        moving = for_workers.filter(touched_at__gte=heard_since).exclude(state=Job.State.QUEUED)
        attended = (moving | for_workers.in_a_step()).values("queue")
        waiting = self.active().filter(foreground=False, touched_at__lt=heard_since)
        return waiting.exclude(queue__in=attended)

    def under_way(self) -> "JobQuerySet":
        return self.active() | self.in_a_step()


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
    # The subject is what the job works on, such as "dataset:3". Pages list their jobs by it.
    subject = models.CharField(max_length=64, db_index=True)
    # These are the other things that the job reads, in the same form as the subject.
    uses = models.JSONField(default=list)
    result_url = models.TextField(blank=True)
    # These are the messages for a person who has waited for the job to be done.
    outcome = models.TextField(blank=True, default="", db_default="")
    warning = models.TextField(blank=True, default="", db_default="")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    queue = models.CharField(max_length=32, default=SHORT_QUEUE)
    # A foreground job is run by the command that started it, and workers leave it alone.
    foreground = models.BooleanField(default=False)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    # The name of the current stage.
    stage = models.CharField(max_length=32, default="")
    # The stages before `first_stage` had nothing to do, so they do not count towards the progress.
    first_stage = models.CharField(max_length=32, default="")
    steps_in_stage = models.PositiveIntegerField(default=0)
    steps_done = models.PositiveIntegerField(default=0)
    # This is the progress, from 0 to 1, of a stage that consists of one long step.
    step_fraction = models.FloatField(default=0)
    # A job that reads a file reports {"added", "unchanged", "rejected": [Rejection.as_json()]}.
    report = models.JSONField(null=True)
    error = models.TextField(blank=True)
    # The field that mends the error, if it is a refusal that names one.
    error_field = models.CharField(max_length=64, blank=True, default="")
    traceback = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(auto_now=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def waiting_url(self) -> str:
        """The job's page, which goes on to the result as soon as there is one."""
        return reverse("job", args=[self.pk], query={"wait": 1})

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def labelled_error(self) -> str:
        """The error as a page shows it."""
        return with_label(self.error, self.error_field)

    @property
    def waits_unusually_long(self) -> bool:
        return self.state == self.State.QUEUED and timezone.now() - self.touched_at > MAX_USUAL_WAIT


class Step(models.Model):
    """A chunk of the job's current stage that is still to be done. Finished steps are deleted."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    chunk = models.JSONField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # A process that claims the step stores a random token here, which distinguishes it from any
    # later holder.
    holder = models.UUIDField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
