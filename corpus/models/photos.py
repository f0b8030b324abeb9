"""What ties a dataset's items to the files of a folder of photographs."""

from django.db import models

from corpus.models.items import Dataset, Item


class PhotoMetadata(models.Model):
    """What a photograph's files said when they were last imported or synced."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="metadata")
    # The keywords that people chose: the owner's own, and Picturable's that were `checked`.
    keywords = models.JSONField()
    checked = models.JSONField(default=list)
    deleted = models.JSONField(default=list)
    # The broader terms of the owner's keywords, which a search finds too.
    broader = models.JSONField(default=list)
    # Each sidecar's XMP, by what its name adds to the picture's stem: ".xmp" or ".jpg.xmp". A
    # picture with no sidecar has the one that would be made for it.
    sidecars = models.JSONField()
    # The endings of the sidecars that really exist.
    sidecar_endings = models.JSONField(default=list)
    # Each file's size and dates, by its path in the synced folder. It is empty after an import.
    stamps = models.JSONField(default=dict)

    @property
    def own_keywords(self) -> list[str]:
        """The keywords that Picturable did not write, and so never changes."""
        checked = set(self.checked)
        return [keyword for keyword in self.keywords if keyword not in checked]


class SyncedFolder(models.Model):
    """The folder that `picturable sync` has tied to a dataset. No page can set or change it."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="folder")
    path = models.TextField()
    encoding = models.CharField(max_length=64)
    language = models.CharField(max_length=2, blank=True)
    # The page writes as the command last did.
    embeds = models.BooleanField(default=False)
    # A digest of all stamps and of the dataset's state, from when the two were last in step.
    in_step_with = models.CharField(max_length=64, blank=True)
    synced_at = models.DateTimeField(null=True)
    report = models.JSONField(default=dict)
