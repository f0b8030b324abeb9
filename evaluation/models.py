from django.conf import settings
from django.db import models
from django.urls import reverse

from corpus.models import Dataset
from tagging.models import Run


class Score(models.Model):
    """What one run, or one reference row, scores on a scope. It is only ever a cache."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    # The scope's `cache_key`.
    scope = models.CharField(max_length=128)
    # "run 7", or the name of a reference row
    subject = models.CharField(max_length=32)
    # All that a leaderboard shows: see `evaluation.scores.summaries.Summary`.
    summary = models.JSONField()
    # {"ids": the items in order, "items": their `Columns`, "words": those of `per_word`, or null}
    counts = models.JSONField()
    diagnosis = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "scope", "subject"], name="one_score_per_scope"
            )
        ]


class Significance(models.Model):
    """The tests between all pairs of some runs, on one measure. It is a cache too."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, unique=True)
    pairs = models.JSONField()


class Submission(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, related_name="submission")
    # Null for one that came by a command.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    file_name = models.TextField()
    # [{"where", "reason"}]: missing items and repeated tags
    warnings = models.JSONField()
    is_on_hidden_test = models.BooleanField()


class Search(models.Model):
    """Parameters tried on the dev split. The best become those of the run."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="search")
    measure = models.CharField(max_length=16)

    def get_absolute_url(self) -> str:
        return reverse("search", args=[self.run_id])


class Trial(models.Model):
    search = models.ForeignKey(Search, models.CASCADE, related_name="trials")
    # Only the parameters that are searched, as [name, value] in their order.
    settings = models.JSONField()
    score = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]
