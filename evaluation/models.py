from django.conf import settings
from django.db import models
from django.urls import reverse

from common.fields import PackedJSONField
from corpus.models import Dataset
from tagging.models import Run


class Score(models.Model):
    """The cached score of a run, of a row of several seeds or of a reference row, on a scope."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    # The scope's `cache_key`.
    scope = models.CharField(max_length=128)
    # What was scored: a run, as in "run 7", or a reference row, by its name.
    subject = models.CharField(max_length=32)
    # Everything that a leaderboard shows. See `evaluation.scores.summaries.Summary`.
    summary = models.JSONField()
    # {"ids": the item ids in order, "items": their counts as `Columns`, "words": the counts from
    # `top_k.WordCounts`, or null}
    counts = PackedJSONField()
    # A `Diagnosis` for each headline measure that one was asked for.
    diagnosis = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "scope", "subject"], name="one_score_per_scope"
            )
        ]


class Significance(models.Model):
    """The cached significance tests between all pairs of some runs, on one measure."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, unique=True)
    pairs = models.JSONField()


class Difference(models.Model):
    """The cached items on which two rows differ. See `evaluation.scores.differences`."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, unique=True)
    outcome = models.JSONField()


class Submission(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, related_name="submission")
    # The owner is null for a submission that was made on the command line.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    file_name = models.TextField()
    # A list of {"where", "reason"}, about missing items and repeated guesses.
    warnings = models.JSONField()


class Search(models.Model):
    """A search of parameters on the dev split. The run then uses the best trial's parameters."""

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
