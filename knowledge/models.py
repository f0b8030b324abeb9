from django.db import models

from jobs.models import Job
from picturable.text.keys import KEY_VERSION
from picturable.text.languages import ENGLISH


class Knowledge(models.Model):
    """A source of knowledge about words, built into files. It never changes once it is ready."""

    class Kind(models.TextChoices):
        FREQUENCIES = "frequencies"
        RELATED_TAGS = "related-tags"
        CONCEPTS = "concepts"
        PHRASES = "phrases"
        VOCABULARY = "vocabulary"

    kind = models.CharField(max_length=16, choices=Kind)
    name = models.TextField()
    language = models.CharField(max_length=2, default=ENGLISH, db_default=ENGLISH)
    # The version of the keys by which the built files list words.
    key_version = models.PositiveSmallIntegerField(default=KEY_VERSION, db_default=1)
    # Each source has a "name", and either a "path" on the building machine or an "upload" in the
    # file storage. A source with a "url" is downloaded to its "upload". The list is empty for
    # Flickr's API.
    sources = models.JSONField()
    summary = models.TextField(blank=True)
    # The first few entries that were read, as text.
    sample = models.JSONField(default=list)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ready_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def ready(cls, kind: str) -> "models.QuerySet[Knowledge]":
        return cls.objects.filter(kind=kind).exclude(ready_at=None)

    @classmethod
    def default(cls, kind: str, language: str = ENGLISH) -> "Knowledge | None":
        """Returns the newest ready source of a kind in a language.

        If there is none, callers use the kind's starter source, which needs nothing to be added.
        A vocabulary changes every tagger's tags, so it applies only where it is chosen.
        """
        if kind == cls.Kind.VOCABULARY:
            return None
        return cls.ready(kind).filter(language=language).first()

    @property
    def job_subject(self) -> str:
        return f"knowledge:{self.pk}"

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
    """A single row that all workers share, so that together they keep to Flickr's rate limit."""

    next_call_at = models.DateTimeField()
