from collections.abc import Hashable
from typing import Any

from django.db import models
from django.db.models import Count, F, Q
from django.db.models.functions import Length
from django.urls import reverse

from jobs.models import Job, JobQuerySet
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import NotFound
from picturable.formats.datasets.entries import Options
from picturable.formats.datasets.records import MAX_ID_LENGTH
from picturable.text.analysis import ANALYSIS_VERSION, Analysis
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH
from picturable.text.profiles import Profile

# The stage in which an import or a crawl makes its waiting rows.
READING_STAGE = "read"
# The stages in which an import and a crawl store pictures.
ADDING_STAGE, FETCHING_STAGE = "items", "fetch"
PROFILE_CHOICES = [(profile.value, profile.label) for profile in Profile]


class Split(models.TextChoices):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class Dataset(models.Model):
    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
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
    # Undoing an import deletes versions of the gold `captions`, whose numbers are never used again.
    last_undone_version = models.PositiveIntegerField(default=0, db_default=0)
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
        """All of the dataset's items, including the excluded items that `items` leaves out."""
        return Item.objects.filter(dataset=self)

    @property
    def is_gaining_items(self) -> bool:
        """Whether an import has yet to store all its items. Analysis may still be to come."""
        under_way = self.imports.filter(job__in=self.jobs.active())
        return under_way.filter(Q(job__stage=READING_STAGE) | Q(rows__reason="")).exists()

    @property
    def languages(self) -> list[str]:
        """The languages of the items, with the commonest first."""
        counted = self.items.values("language").annotate(size=Count("pk"))
        return [row["language"] for row in counted.order_by("-size", "language")]

    @property
    def main_language(self) -> str:
        return next(iter(self.languages), ENGLISH)

    @property
    def has_old_analysis(self) -> bool:
        return self.analysis_version < ANALYSIS_VERSION

    @property
    def state(self) -> Hashable:
        """A value that changes with the items, their analysis and splits, and the test's hiding."""
        versions = self.revision, self.analysis_version
        return self.pk, self.created_at, versions, self.hides_test, self.all_items.count()

    def lock(self) -> None:
        """Reads the dataset again, and makes its other writers wait until the transaction ends."""
        try:
            self.refresh_from_db(from_queryset=Dataset.objects.select_for_update(no_key=True))
        except Dataset.DoesNotExist:
            raise NotFound(f"{self} has been deleted.") from None


class Picture(models.Model):
    """A stored picture.

    It is named by a digest of its content, so that its URL never reveals a descriptive file name.
    """

    digest = models.CharField(max_length=64, primary_key=True)
    extension = models.CharField(max_length=8)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # The likeness is a perceptual hash from `picturable.images.near_duplicates`. It is blank until
    # it is computed.
    likeness = models.CharField(max_length=64, blank=True)

    def file_name(self, rendition: str) -> str:
        extension = self.extension if rendition == "original" else "jpeg"
        return f"pictures/{self.digest[:2]}/{self.digest}.{rendition}.{extension}"

    @property
    def display_url(self) -> str:
        return reverse("picture", args=[self.digest])

    @property
    def thumbnail_url(self) -> str:
        return reverse("thumbnail", args=[self.digest])


class PictureFeatures(models.Model):
    """One `picturable.images.features.Feature` of a picture, in NumPy's file format."""

    picture = models.ForeignKey(Picture, models.CASCADE, related_name="features")
    kind = models.CharField(max_length=32)
    array = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["picture", "kind"], name="features_once")]


class TextVector(models.Model):
    """A text's SigLIP embedding in 32-bit floats, keyed by a hash of the model name and text."""

    digest = models.CharField(max_length=64, primary_key=True)
    array = models.BinaryField()


class IncludedItems(models.Manager["Item"]):
    def get_queryset(self) -> "models.QuerySet[Item]":
        return super().get_queryset().filter(is_excluded=False)


class Item(models.Model):
    """A picture with the text around it. Only its split and its exclusion ever change."""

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
    # The fields from here on describe the picture, so no annotator or system is shown them.
    caption = models.TextField(blank=True)
    # The picture's path in its source, if it had one.
    file_name = models.TextField(blank=True)
    alt = models.TextField(blank=True)
    source_url = models.TextField(blank=True)
    license = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    extra = models.JSONField(default=dict)

    objects = models.Manager["Item"]()
    included = IncludedItems()

    class Meta:
        # The default manager is what makes `dataset.items` leave out excluded items.
        default_manager_name = "included"
        ordering = ["position"]
        indexes = [
            models.Index(fields=["dataset", "position"]),
            models.Index(fields=["dataset", "split"]),
            models.Index(fields=["dataset", "language", "is_excluded"]),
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


class PhotoMetadata(models.Model):
    """What came with a picture from a plain folder, as of its latest import."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="metadata")
    keywords = models.JSONField()
    # Each sidecar's XMP, by what its name adds to the picture's stem: ".xmp" or ".jpg.xmp".
    sidecars = models.JSONField()


class ItemWords(models.Model):
    """The words that the gallery finds an item by. See `corpus.datasets.search`.

    On SQLite, triggers copy the rows into the index. A migration that alters the table drops them.
    """

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()


class ItemAnalysis(models.Model):
    """The analyses of an item's text, title and caption, computed once and then shared.

    Each `_tokens` field holds the result of `Analysis.to_json()`.
    """

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="analysis")
    text_tokens = models.JSONField()
    title_tokens = models.JSONField()
    caption_tokens = models.JSONField()
    version = models.PositiveSmallIntegerField(default=ANALYSIS_VERSION, db_default=1)

    class Meta:
        # Without this index, finding the old analyses would read every token of the others.
        indexes = [models.Index(fields=["item", "version"])]

    @property
    def text(self) -> Analysis:
        return Analysis.from_json(self.item.text, self.text_tokens, self.item.language)

    @property
    def title(self) -> Analysis:
        return Analysis.from_json(self.item.title, self.title_tokens, self.item.language)

    @property
    def caption(self) -> Analysis:
        return Analysis.from_json(self.item.caption, self.caption_tokens, self.item.language)


class ItemPhrases(models.Model):
    """An item's collocation candidates under one source of phrases, computed once."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="phrases")
    # Null stands for the starter source.
    knowledge = models.ForeignKey(Knowledge, models.CASCADE, null=True, related_name="+")
    spans = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "knowledge"], name="phrases_once_per_source"),
            models.UniqueConstraint(
                fields=["item"], condition=Q(knowledge=None), name="starter_phrases_once"
            ),
        ]


class Gold(models.Model):
    """One immutable version of a named gold standard."""

    class Origin(models.TextChoices):
        CAPTIONS = "captions", "from captions"
        PEOPLE = "people", "tagged by people"
        MODEL = "model", "model-labelled"
        KEYWORDS = "keywords", "from the pictures' keywords"
        ASSISTED = "assisted", "assisted by a tagger's suggestions"

    # An import makes these anew.
    IMPORTED = (Origin.CAPTIONS, Origin.KEYWORDS)

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="golds")
    name = models.CharField(max_length=names.MAX_LENGTH)
    version = models.PositiveIntegerField()
    origin = models.CharField(max_length=16, choices=Origin)
    profile = models.CharField(max_length=32, choices=PROFILE_CHOICES)
    size = models.PositiveIntegerField()
    # If the gold's campaign took items in an order from `corpus.orders`, this is that order's
    # label.
    sampled = models.TextField(blank=True)
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name", "version"], name="one_gold_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("gold", args=[self.pk])


class GoldEntry(models.Model):
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="entries")
    item = models.ForeignKey(Item, models.CASCADE, related_name="gold_entries")
    # The votes are one list of spellings per voter, in the order given. Voters are anonymous.
    votes = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold", "item"], name="one_entry_per_item")]


class Survey(models.Model):
    """A dataset's statistics, as `corpus.datasets.surveys` last computed them."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveIntegerField()
    figures = models.JSONField()


class LookAlike(models.Model):
    """An item whose picture is a near-duplicate of another item's picture in the same dataset."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="look_alike")
    group = models.BigIntegerField(db_index=True)
    # This is True if the item's group has pictures both in the train split and outside it.
    crosses_splits = models.BooleanField()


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

    def report(self) -> dict[str, Any]:
        rejected = list(self.rejected.values("where", "reason"))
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
