from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from corpus.models import Dataset, Item
from knowledge.models import Knowledge
from knowledge.stored import tag_filter_of
from picturable.formats.photos.keywords import folded
from picturable.systems.base import Tag
from picturable.systems.tag_filter import TagFilter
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
    # The `tagging.corrections.rounds.Round` of the last job that finished.
    made_from = models.JSONField(null=True)
    # How that job's ranker did on pictures that it had not learnt from, in a sentence or two.
    trial = models.TextField(blank=True, default="", db_default="")

    @property
    def tag_filter(self) -> TagFilter:
        blocked = filter(None, map(str.strip, self.blocked.splitlines()))
        return tag_filter_of(self.vocabulary, is_strict=self.is_strict, blocked=blocked)


class StandingCorrections(models.Manager["Correction"]):
    def get_queryset(self) -> "models.QuerySet[Correction]":
        return super().get_queryset().filter(is_undone=False)


class Correction(models.Model):
    """One thing that a person did to the tags of some pictures, or by renaming to those of all."""

    class Kind(models.TextChoices):
        CHECK = "check", "checked"
        ADD = "add", "added"
        REMOVE = "remove", "removed"
        RENAME = "rename", "renamed"
        IN_FILE = "file", "edited in the file"

    # Whoever makes one of these has had all of the picture's tags in view.
    REVIEWS = (Kind.CHECK, Kind.IN_FILE)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="corrections")
    items = models.ManyToManyField(Item, "corrections", through="CorrectedItem")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    # A check has all of its picture's tags, in order, and an edit in a file those that it added.
    # The other kinds have one tag, which for a renaming is the new name.
    tags = models.JSONField()
    # What an edit in a file removed, or a renamed tag's old name.
    removed = models.JSONField(default=list)
    # A picture's first check records how many tags were suggested, and how many of those it kept.
    suggested_count = models.PositiveSmallIntegerField(default=0)
    kept_count = models.PositiveSmallIntegerField(default=0)
    # An undone correction can be redone, until its author makes another.
    is_undone = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = StandingCorrections()
    with_undone = models.Manager["Correction"]()

    class Meta:
        ordering = ["pk"]

    @property
    def summary(self) -> str:
        """What was done, as words to follow its author's name."""
        tags, removed = (", ".join(f"“{tag}”" for tag in one) for one in (self.tags, self.removed))
        if self.kind == self.Kind.CHECK:
            return "checked the tags"
        if self.kind == self.Kind.RENAME:
            return f"renamed {removed} to {tags}"
        if self.kind == self.Kind.IN_FILE:
            parts = [tags and f"added {tags}", removed and f"removed {removed}"]
            return f"{' and '.join(filter(None, parts))} in the file"
        return f"{self.get_kind_display()} {tags}"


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
    # The fields of `Tag` for each suggested tag.
    suggestions = models.JSONField()
    # The general keywords that the picture shows, each with its match.
    seen = models.JSONField(default=dict)
    # The mean confidence of the best few suggestions.
    certainty = models.FloatField()
    tags = models.JSONField()
    # The tags' keys, for searching by tag. See `joined_keys`.
    keys = models.TextField()
    is_checked = models.BooleanField()
    changed_at = models.DateTimeField(default=timezone.now)
    # Where a sync has written the tags as they are now: "sidecar", "picture" or nowhere.
    written_to = models.CharField(max_length=8, blank=True, default="", db_default="")

    class Meta:
        indexes = [
            models.Index(fields=["item"], condition=models.Q(is_checked=True), name="checked_items")
        ]

    def get_absolute_url(self) -> str:
        return reverse("item-tags", args=[self.pk])

    @property
    def suggested(self) -> list[Tag]:
        return [Tag(*fields) for fields in self.suggestions]

    @property
    def explained_tags(self) -> list[Tag]:
        """The tags, each with its confidence and reasons until the picture is checked."""
        explained = {} if self.is_checked else {tag.text: tag for tag in self.suggested}
        return [explained.get(text, Tag(text)) for text in self.tags_beside_own]

    @property
    def own_keywords(self) -> list[str]:
        return self.item.metadata.own_keywords if hasattr(self.item, "metadata") else []

    @property
    def tags_beside_own(self) -> list[str]:
        """The tags that the owner's keywords do not have. "glasses" may stand beside "glass"."""
        key, own = self.item.key, self.own_keywords
        keys, names = set(map(key, own)), set(map(folded, own))
        suggested = {tag.text for tag in self.suggested}
        return [
            tag
            for tag in self.tags
            if folded(tag) not in names and not (tag in suggested and key(tag) in keys)
        ]


class TagWords(models.Model):
    """The words that a search finds a picture's tags by. See `tagging.corrections.search`.

    On SQLite, triggers copy the rows into the index. A migration that alters the table drops them.
    """

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()
