from django.db import models

from common.fields import PackedJSONField
from tagging.models.runs import Run


class TrainedModelManager(models.Manager["TrainedModel"]):
    def get_queryset(self) -> "models.QuerySet[TrainedModel]":
        rows = super().get_queryset().select_related("run__dataset", "run__gold")
        return rows.defer("item_ids", "unlabelled_ids")


class TrainedModel(models.Model):
    """What a run learnt, for tagging on request, applying and exporting.

    A cross-validated run's model is trained on all of the items. The run has the model's system,
    parameters, gold and knowledge, so a model whose files are gone can be trained again.
    """

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="model")
    item_ids = PackedJSONField()
    # These items' captions and votes were hidden from the model.
    unlabelled_ids = PackedJSONField()
    # The system finds its files by these two, which are `Training.items` and `Training.gold`.
    items_key = models.CharField(max_length=32)
    gold_key = models.CharField(max_length=32)
    # A ranker's folder holds all that it needs, so no change of the code can give it another.
    folder = models.CharField(max_length=128, blank=True)
    # The chosen model tags on request, where nobody names a system.
    is_chosen = models.BooleanField(default=False)

    objects = TrainedModelManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_chosen"], condition=models.Q(is_chosen=True), name="one_chosen_model"
            )
        ]

    def __str__(self) -> str:
        return f"{self.run.label} of {self.run.dataset}"
