"""Datasets and their items."""

from collections.abc import Hashable
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import models
from django.db.models import Count, F, Max, Q
from django.db.models.functions import Length
from django.urls import reverse

from common import query_cache
from corpus.models.pictures import Picture
from jobs.models import Job, JobQuerySet
from picturable import names
from picturable.errors import NotFound
from picturable.formats.datasets.records import MAX_ID_LENGTH
from picturable.text.analysis import ANALYSIS_VERSION
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH

if TYPE_CHECKING:
    from corpus.models.golds import Gold

M = TypeVar("M", bound=models.Model)
Row = TypeVar("Row")

# The stage in which an import or a crawl makes its waiting rows.
READING_STAGE = "read"
HAS_NO_TEXT = Q(title="", text="")


class Split(models.TextChoices):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class Dataset(models.Model):
    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
    # The gold for scoring and training when none is named. See `corpus.golds.defaults`.
    default_gold = models.ForeignKey("Gold", models.SET_NULL, null=True, related_name="+")
    # Hiding applies to all of the dataset's golds at once, because their versions share most of
    # their tags. See `corpus.golds.secrecy`.
    hides_test = models.BooleanField(default=False)
    daily_submissions = models.PositiveSmallIntegerField(default=5)
    leaderboard_is_public = models.BooleanField(default=False)
    # The revision goes up whenever an admin changes the exclusions or makes new splits. Such a
    # change makes scores and some runs out of date.
    revision = models.PositiveIntegerField(default=0)
    # This is the revision at which the splits were last replaced, or 0 if they never were.
    split_revision = models.PositiveIntegerField(default=0)
    # This goes up whenever items are retired or come back, which changes no score.
    retirements = models.PositiveIntegerField(default=0, db_default=0)
    # The last number of each gold and set of judgments. A removed version's is never used again.
    last_versions = models.JSONField(default=dict)
    # The version of the analysis that the newest gold `captions` was made from.
    analysis_version = models.PositiveSmallIntegerField(default=ANALYSIS_VERSION, db_default=1)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.name])

    @classmethod
    def named(cls, name: str) -> "Dataset":
        dataset = cls.objects.filter(name=name).first()
        if dataset is None:
            raise names.not_found("dataset", name, cls.objects.values_list("name", flat=True))
        return dataset

    @classmethod
    def of_job(cls, job: Job) -> "Dataset":
        return cls.objects.get(pk=job.subject.removeprefix("dataset:"))

    @property
    def job_subject(self) -> str:
        return f"dataset:{self.pk}"

    @property
    def jobs(self) -> JobQuerySet:
        return Job.objects.filter(subject=self.job_subject).order_by("pk")

    @property
    def all_items(self) -> "models.QuerySet[Item]":
        """All of the dataset's items, including the excluded and retired ones."""
        return Item.objects.filter(dataset=self)

    def items_for(self, *golds: "Gold | None") -> "models.QuerySet[Item]":
        """The items, with the retired ones that these golds have, so that those stay whole."""
        entries = [gold.entries.filter(item__is_retired=True) for gold in golds if gold]
        if not (self.retirements and entries):
            return self.items.all()
        in_golds = reduce(or_, (Q(pk__in=rows.values("item")) for rows in entries))
        return self.all_items.filter(Q(is_retired=False) | in_golds, is_excluded=False)

    @property
    def is_gaining_items(self) -> bool:
        """Whether an import has yet to store all its items. Analysis may still be to come."""
        under_way = self.imports.filter(job__in=self.jobs.active())
        return under_way.filter(Q(job__stage=READING_STAGE) | Q(rows__reason="")).exists()

    @property
    def is_collection(self) -> bool:
        """Whether it is someone's photographs, with which no study has begun."""
        if self.campaigns.exists() or self.runs.exists() or self.split_revision:
            return False
        first = self.all_items.values("pk")[:1]
        return Item.objects.filter(pk__in=first, metadata__isnull=False).exists()

    @property
    def languages(self) -> list[str]:
        """The languages of the items, with the commonest first."""
        counted = self.items.values_list("language").annotate(size=Count("pk"))
        return [code for code, _ in self.listed(counted.order_by("-size", "language"))]

    @property
    def main_language(self) -> str:
        return next(iter(self.languages), ENGLISH)

    @property
    def state(self) -> Hashable:
        """A value that changes with the items, their analysis and splits, and the test's hiding."""
        versions = self.revision, self.retirements, self.analysis_version
        # Within a revision items are only ever added, and under the lock, so the last id will do.
        last_item = self.all_items.aggregate(last=Max("pk"))["last"]
        return self.pk, self.created_at.timestamp(), versions, self.hides_test, last_item

    @property
    def size(self) -> int:
        return self.count(self.items.all())

    def count(self, rows: "models.QuerySet[Any, Any]", *also_depends_on: object) -> int:
        """Counts rows that change only with `state`. A process does that once for each state."""
        return query_cache.count(rows, (self.state, also_depends_on))

    def listed(self, rows: "models.QuerySet[Any, Row]") -> list[Row]:
        """Lists short rows that change only with `state`, but that take long to find."""
        return query_cache.listed(rows, self.state)

    def splits_among(self, items: "models.QuerySet[Item]") -> set[str]:
        return set(self.listed(items.order_by().values_list("split", flat=True).distinct()))

    def in_order(self, rows: "models.QuerySet[M]") -> "models.QuerySet[M]":
        """Returns the rows that belong to included items, in the items' order."""
        # Naming the dataset lets the database follow its index of positions, and not sort.
        return rows.filter(item__dataset=self, item__is_excluded=False).order_by("item__position")

    def lock(self) -> None:
        """Reads the dataset again, and makes its other writers wait until the transaction ends."""
        try:
            self.refresh_from_db(from_queryset=Dataset.objects.select_for_update(no_key=True))
        except Dataset.DoesNotExist:
            raise NotFound(f"{self} has been deleted.") from None


class IncludedItems(models.Manager["Item"]):
    def get_queryset(self) -> "models.QuerySet[Item]":
        return super().get_queryset().filter(is_excluded=False, is_retired=False)


class Item(models.Model):
    """A picture with the text around it. Its picture and its texts never change."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="items")
    external_id = models.CharField(max_length=MAX_ID_LENGTH)
    # Items are stored in any order, so the position records their order in the source.
    position = models.BigIntegerField()
    # The import that added the item. It is null if the release that added it kept no record.
    batch = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="+")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="items")
    title = models.TextField(blank=True)
    text = models.TextField()
    image_offset = models.PositiveIntegerField(null=True)
    language = models.CharField(max_length=2, default=ENGLISH, db_default=ENGLISH)
    split = models.CharField(max_length=8, choices=Split, blank=True)
    is_excluded = models.BooleanField(default=False)
    # A photograph's item is retired when its file is gone, or when an edit has made a new item.
    # The golds, runs and campaigns that have it keep it.
    is_retired = models.BooleanField(default=False, db_default=False)
    # The fields from here on describe the picture, so no annotator or system is shown them.
    caption = models.TextField(blank=True)
    # The picture's path in its source, if it had one.
    file_name = models.TextField(blank=True)
    # The address that the picture was fetched from, if it was.
    picture_url = models.TextField(blank=True, db_default="", default="")
    # For an item from a web page, a digest that all the page's addresses share.
    page_key = models.CharField(max_length=32, blank=True, db_default="", default="")
    alt = models.TextField(blank=True)
    source_url = models.TextField(blank=True)
    license = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    extra = models.JSONField(default=dict)

    objects = models.Manager["Item"]()
    included = IncludedItems()

    class Meta:
        # The default manager is what makes `dataset.items` leave out excluded and retired items.
        default_manager_name = "included"
        ordering = ["position"]
        indexes = [
            models.Index(fields=["dataset", "position"]),
            models.Index(fields=["dataset", "id"]),
            models.Index(fields=["dataset", "split"]),
            models.Index(fields=["dataset", "language", "is_excluded", "is_retired"]),
            models.Index(fields=["page_key"], condition=~Q(page_key=""), name="items_of_pages"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "external_id"], name="one_item_per_id"),
            models.CheckConstraint(
                condition=Q(image_offset__lte=Length(F("text"))), name="picture_inside_text"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.pk])

    @property
    def key(self) -> Key:
        """Gives the key of any tag of this item."""
        return Key(self.language)
