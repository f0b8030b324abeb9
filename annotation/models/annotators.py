from django.conf import settings
from django.db import models


class Annotator(models.Model):
    """The author of tags: an account, a crowd participant, a name in a file, or a model.

    An annotator outlives its user, so removing a person keeps their work without their name.
    """

    class Kind(models.TextChoices):
        ACCOUNT = "account"
        CROWD = "crowd"
        IMPORTED = "imported"
        # This kind stands in for the unknown voters of a file that holds only vote counts.
        COUNTS = "counts"
        MODEL = "model"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.ACCOUNT)
    # A participant id, or the name in an imported file. Blank for an account, which is shown by its
    # user name.
    label = models.CharField(max_length=150, blank=True, db_index=True)
    # For a crowd participant, the digest of a secret that only the browser they joined in holds.
    browser = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        if not self.label:
            return self.user.username if self.user else f"removed:{self.pk}"
        # No user name has a colon, so a participant cannot pass for an account.
        return f"crowd:{self.label}" if self.is_crowd else self.label

    @property
    def is_crowd(self) -> bool:
        return self.kind == self.Kind.CROWD
