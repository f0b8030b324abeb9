from django.db import models

from jobs.models import Job


class Knowledge(models.Model):
    """A source of knowledge about words, built into files. It never changes once it is ready."""

    class Kind(models.TextChoices):
        FREQUENCIES = "frequencies"
        RELATED_TAGS = "related-tags"
        CONCEPTS = "concepts"
        PHRASES = "phrases"

    kind = models.CharField(max_length=16, choices=Kind)
    name = models.TextField()
    # For each source its "name", and its "path" on the building machine or its "upload" in the
    # file storage. One with a "url" is downloaded to that upload. Flickr's API has no sources.
    sources = models.JSONField()
    summary = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ready_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def default(cls, kind: Kind) -> "Knowledge | None":
        """The newest of a kind. With none, callers use the kind's starter source."""
        return cls.objects.filter(kind=kind).exclude(ready_at=None).first()

    @property
    def folder(self) -> str:
        return f"knowledge/{self.pk}"

    @property
    def is_flickr(self) -> bool:
        return not self.sources


class FlickrReply(models.Model):
    """A cached answer of `flickr.tags.getRelated`. Errors are never stored."""

    tag = models.TextField(primary_key=True)
    related = models.JSONField()


class FlickrPace(models.Model):
    """One row, which holds all workers together to Flickr's rate limit."""

    next_call_at = models.DateTimeField()
