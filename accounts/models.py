import hashlib
import secrets
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Length, Lower
from django.utils.translation import gettext_lazy


class Role(models.TextChoices):
    """A user's role. Each role has all the permissions of the roles listed before it."""

    # A participant joined through a crowd link. They have no password and no API tokens, and can
    # open only the campaign that they joined.
    PARTICIPANT = "participant", gettext_lazy("participant")
    ANNOTATOR = "annotator", gettext_lazy("annotator")
    RESEARCHER = "researcher", gettext_lazy("researcher")
    ADMIN = "admin", gettext_lazy("admin")


ACCOUNT_ROLES = [Role.ANNOTATOR.value, Role.RESEARCHER.value, Role.ADMIN.value]


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # The lookup ignores case because phones capitalise the first letter that is typed.
        users = self.named(username or "")
        return users.filter(username=username).first() or users.earliest("pk")

    def named(self, name: str) -> "models.QuerySet[User]":
        """Ignores case in every alphabet, which SQLite itself does only for English letters."""
        alike = self.annotate(length=Length("username")).filter(length=len(name))
        names = alike.values_list("username", flat=True)
        return self.filter(username__in=[one for one in names if _folded(one) == _folded(name)])


def _folded(name: str) -> str:
    return name.replace("İ", "i").replace("ı", "i").casefold()


class User(AbstractBaseUser):
    username = models.CharField(
        gettext_lazy("name"),
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": gettext_lazy("Someone already has this name.")},
    )
    role = models.CharField(max_length=16, choices=Role, default=Role.ANNOTATOR)
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="one_user_per_name_in_any_case",
                violation_error_message=gettext_lazy("Someone already has this name."),
            ),
        ]

    def clean(self) -> None:
        super().clean()
        if self._state.adding and User.objects.named(self.username).exists():
            raise ValidationError({"username": gettext_lazy("Someone already has this name.")})

    def has_role(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def has_account(self) -> bool:
        return self.has_role(Role.ANNOTATOR)

    @property
    def is_researcher(self) -> bool:
        return self.has_role(Role.RESEARCHER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """Hashes a secret. Secrets are long and random, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class OneTimeLink(models.Model):
    class Purpose(models.TextChoices):
        SIGN_IN = "sign-in-link"
        COME_BACK = "come-back-link"
        CHOOSE_PASSWORD = "password-link"

    user = models.OneToOneField(User, models.CASCADE)
    purpose = models.CharField(max_length=16, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """A recent sign-in whose password was wrong or is still being checked.

    The `name` and `address` fields hold digests.
    """

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)


class SentForm(models.Model):
    """A form that a browser has sent, kept so that sending it again does nothing twice."""

    digest = models.CharField(max_length=64, primary_key=True)
    # This is a user's id. It is no foreign key, because the form may have removed its sender.
    sender = models.BigIntegerField(db_index=True)
    # The address that the browser was sent on to. It is blank if the form's page showed a secret.
    location = models.TextField(blank=True)
    sent_at = models.DateTimeField(auto_now=True)


class Contact(models.Model):
    """A single row with the address that crawls and downloads give to other sites."""

    address = models.CharField(max_length=200)
