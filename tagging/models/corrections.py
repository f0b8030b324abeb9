from collections.abc import Sequence

from django.db import models
from django.urls import reverse

from accounts.models import User
from corpus.models import Dataset, Item
from knowledge.models import Knowledge
from knowledge.stored import tag_filter_of
from picturable.systems.tag_filter import TagFilter
from picturable.text.keys import Key
from tagging.models.runs import Run


class Suggester(models.Model):
    """How tags are suggested for a dataset's pictures."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="+")
    # If a run is chosen, its tags are suggested, and nothing is learnt from the corrections.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    vocabulary = models.ForeignKey(
        Knowledge, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    is_strict = models.BooleanField(default=False)
    blocked = models.TextField(blank=True)
    # The `tagging.corrections.suggestions.Inputs` of the last job that finished.
    made_from = models.JSONField(null=True)

    @property
    def tag_filter(self) -> TagFilter:
        blocked = filter(None, map(str.strip, self.blocked.splitlines()))
        return tag_filter_of(self.vocabulary, is_strict=self.is_strict, blocked=blocked)


class Correction(models.Model):
    """One thing that a person did to the tags of one or more pictures. Undoing deletes it."""

    class Kind(models.TextChoices):
        CHECK = "check", "checked"
        ADD = "add", "added"
        REMOVE = "remove", "removed"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="corrections")
    items = models.ManyToManyField(Item, "corrections", through="CorrectedItem")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    # A check has all of its picture's tags, in order. The other kinds have one tag.
    tags = models.JSONField()
    # A picture's first check records how many tags were suggested, and how many of those it kept.
    suggested_count = models.PositiveSmallIntegerField(default=0)
    kept_count = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def applied_to(self, tags: Sequence[str], key: Key) -> list[str]:
        if self.kind == self.Kind.CHECK:
            return list(self.tags)
        if self.kind == self.Kind.ADD:
            return list(key.distinct([*tags, *self.tags]).values())
        return [tag for tag in tags if key(tag) != key(self.tags[0])]


class CorrectedItem(models.Model):
    correction = models.ForeignKey(Correction, models.CASCADE, related_name="targets")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["correction", "item"], name="corrected_once")
        ]


class ItemTags(models.Model):
    """A picture's suggestions, and the tags that are left once its corrections are applied."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="tagging")
    system = models.CharField(max_length=64)
    # [text, confidence, reasons] for each suggested tag.
    suggestions = models.JSONField()
    # The mean confidence of the best few suggestions.
    certainty = models.FloatField()
    tags = models.JSONField()
    # The tags' keys, for searching by tag. See `joined_keys`.
    keys = models.TextField()
    is_checked = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["item"], condition=models.Q(is_checked=True), name="checked_items")
        ]

    def get_absolute_url(self) -> str:
        return reverse("item-tags", args=[self.pk])
