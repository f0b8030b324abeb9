"""What systems are scored against."""

from django.db import models
from django.urls import reverse

from corpus.models.items import Dataset, Item
from picturable import names
from picturable.errors import NotFound, Refusal
from picturable.text.profiles import Profile

PROFILE_CHOICES = [(profile.value, profile.label) for profile in Profile]


class Version(models.Model):
    """One immutable version of what a dataset has under a name."""

    dataset = models.ForeignKey(Dataset, models.CASCADE)
    name = models.CharField(max_length=names.MAX_LENGTH)
    version = models.PositiveIntegerField()
    # One of its authors has since withdrawn from the study, so nothing may use it any more.
    holds_withdrawn = models.BooleanField(default=False)
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @classmethod
    def next_number(cls, dataset: Dataset, name: str) -> int:
        """Takes a number that the name has never had. The caller holds the dataset's lock."""
        key = f"{cls._meta.model_name}:{name}"
        dataset.last_versions[key] = number = int(dataset.last_versions.get(key, 0)) + 1
        dataset.save(update_fields=["last_versions"])
        return number

    def check_usable(self) -> None:
        """Refuses a version that holds withdrawn answers, going by the database as it is now."""
        versions = type(self)._default_manager.filter(dataset=self.dataset_id, name=self.name)
        usable = versions.filter(holds_withdrawn=False).order_by("pk")
        if usable.filter(pk=self.pk).exists():
            return
        if not versions.filter(pk=self.pk).exists():
            raise NotFound(f"{self} has been removed.")
        newest = usable.last()
        advice = f"Use {newest}." if newest else "There is no version without them."
        raise Refusal(f"{self} holds answers of someone who has withdrawn from the study. {advice}")


class Gold(Version):
    """One immutable version of a named gold standard."""

    class Origin(models.TextChoices):
        CAPTIONS = "captions", "from captions"
        PEOPLE = "people", "tagged by people"
        MODEL = "model", "model-labelled"
        KEYWORDS = "keywords", "from the pictures' keywords"
        ASSISTED = "assisted", "assisted by a tagger's suggestions"

    # An import makes these anew.
    IMPORTED = (Origin.CAPTIONS, Origin.KEYWORDS)
    # Campaigns make these.
    FROZEN = (Origin.PEOPLE, Origin.MODEL)

    origin = models.CharField(max_length=16, choices=Origin)
    profile = models.CharField(max_length=32, choices=PROFILE_CHOICES)
    size = models.PositiveIntegerField()
    # If the gold's campaign took items in an order from `corpus.orders`, this is that order's
    # label.
    sampled = models.TextField(blank=True)
    # The settings and instructions of the campaign that the gold was frozen from, if any.
    protocol = models.JSONField(default=dict)
    has_marks = models.BooleanField(default=False)

    class Meta:
        default_related_name = "golds"
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name", "version"], name="one_gold_version")
        ]

    def get_absolute_url(self) -> str:
        return reverse("gold", args=[self.pk])


class GoldEntry(models.Model):
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="entries")
    item = models.ForeignKey(Item, models.CASCADE, related_name="gold_entries")
    # The votes are one list of spellings per voter, in the order given.
    votes = models.JSONField()
    # A `corpus.golds.contents.Voter` for each of those lists, or null if voters are not known.
    voters = models.JSONField(null=True)
    # The marks that any of the entry's tags has, with spaces between, for filtering.
    marks = models.CharField(max_length=16, blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold", "item"], name="one_entry_per_item")]


class JudgmentSet(Version):
    """One immutable version of what a judging campaign found."""

    is_model_labelled = models.BooleanField()
    # The chosen sets give judged precision when none is named. One version of a name is chosen.
    is_chosen = models.BooleanField(default=False)

    class Meta:
        default_related_name = "judgment_sets"
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "name", "version"], name="one_judgment_set_version"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("golds", args=[self.dataset.name], fragment="judgments")

    @property
    def size(self) -> int:
        return self.entries.count()


class JudgedItem(models.Model):
    judgment_set = models.ForeignKey(JudgmentSet, models.CASCADE, related_name="entries")
    item = models.ForeignKey(Item, models.CASCADE, related_name="judged")
    # Each is a `picturable.measures.judged.Judgment`.
    judgments = models.JSONField()
    # For each judge's id, the tags that they marked right, or null if judges are not known.
    judges = models.JSONField(null=True)
