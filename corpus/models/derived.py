"""What is computed once from a dataset's items."""

from django.db import models
from django.db.models import Q

from corpus.models.fields import TokensField
from corpus.models.items import Dataset, Item
from knowledge.models import Knowledge
from picturable.text.analysis import ANALYSIS_VERSION, Analysis


class ItemWords(models.Model):
    """The words that the gallery finds an item by. See `corpus.datasets.search`.

    On SQLite, triggers copy the rows into the index. A migration that alters the table drops them.
    """

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()


class ItemAnalysis(models.Model):
    """The analyses of an item's text, title and caption, computed once and then shared."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="analysis")
    text_tokens = TokensField()
    title_tokens = TokensField()
    caption_tokens = TokensField()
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
