"""Imports and crawls, while they run and afterwards."""

from typing import Any

from django.db import models
from django.urls import reverse

from corpus.models.items import Dataset, Item
from jobs.models import Job
from picturable.errors import Rejection
from picturable.formats.datasets.entries import Options

# The stages in which an import and a crawl store pictures.
ADDING_STAGE, FETCHING_STAGE = "items", "fetch"


class Host(models.Model):
    """A crawled site's robots.txt and the earliest time of its next request, shared by workers."""

    origin = models.TextField(primary_key=True)
    next_turn = models.DateTimeField()
    robots = models.TextField(blank=True)
    robots_at = models.DateTimeField(null=True)


class Upload(models.Model):
    """An uploaded file that an admin is previewing, and has not imported yet."""

    name = models.TextField()
    location = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("preview", args=[self.pk])


class Import(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    source_name = models.TextField()
    # For an upload, the location is a name in the file storage. Otherwise it is a path on the
    # importing machine.
    location = models.TextField()
    is_upload = models.BooleanField()
    options = models.JSONField(default=dict)
    added = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    # The number of added items whose picture the dataset already had under another id.
    repeated = models.PositiveIntegerField(default=0)
    warnings = models.JSONField(default=list)
    # The field that mends a warning, by the warning's text. Most warnings have none.
    warning_fields = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("import-report", args=[self.pk])

    @classmethod
    def of_job(cls, job: Job) -> "Import":
        return cls.objects.select_related("dataset").get(pk=job.arguments["import"])

    @property
    def items(self) -> "models.QuerySet[Item]":
        return Item.objects.filter(batch=self)

    @property
    def rejected(self) -> "models.QuerySet[ImportRow]":
        return self.rows.exclude(reason="").order_by("pk")

    @property
    def waiting(self) -> "models.QuerySet[ImportRow]":
        return self.rows.filter(reason="").order_by("pk")

    @property
    def reading(self) -> Options:
        return Options(**{name: value for name, value in self.options.items() if name != "crawl"})

    def warn(self, *warnings: str) -> None:
        """Adds warnings to the report. A step that runs twice adds each once."""
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))
        self.save(update_fields=["warnings"])

    def report(self) -> dict[str, Any]:
        rows = self.rejected.values_list("where", "reason", "field")
        rejected = [Rejection(*row).as_json() for row in rows]
        report = {"added": self.added, "unchanged": self.unchanged, "rejected": rejected}
        return report | {"warnings": self.warnings} if self.warnings else report


class ImportRow(models.Model):
    """A source's row that is waiting to become an item, or that was rejected for a `reason`.

    A row is deleted once it has become an item.
    """

    batch = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    where = models.TextField()
    record = models.JSONField(null=True)
    reason = models.TextField(blank=True)
    # The field that mends the reason, if there is one.
    field = models.CharField(max_length=64, blank=True, default="")
