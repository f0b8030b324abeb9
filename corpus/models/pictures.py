"""Stored pictures, and what is computed from them."""

from django.db import models
from django.urls import reverse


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
    # A photograph is known by this, the `digest_of_pixels`. It too is blank until it is computed.
    pixels = models.CharField(max_length=64, blank=True, default="", db_default="", db_index=True)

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
