"""Adding, changing and removing the people of an installation."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import ACCOUNT_ROLES, Role, User
from picturable.errors import NotFound, Refusal


def add_user(name: str, role: str) -> User:
    user = User(username=name, role=role)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        refused = _("Cannot add “%(name)s”.") % {"name": name}
        raise Refusal(f"{refused} {error.messages[0]}", field="name") from error
    user.save()
    return user


def find_user(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(name)
    except User.DoesNotExist:
        raise NotFound(f"There is nobody named “{name}”.") from None


@transaction.atomic
def change_role(user: User, role: str) -> None:
    if role not in ACCOUNT_ROLES:
        raise Refusal(f"“{role}” is not a role.")
    if not user.has_account:
        raise Refusal("A crowd participant cannot be given a role. Add them as a person instead.")
    if role != Role.ADMIN:
        _refuse_if_only_admin(user)
    user.role = role
    user.save(update_fields=["role"])


@transaction.atomic
def remove_user(user: User) -> None:
    """Deletes the user. Their tags are kept, without their name."""
    _refuse_if_only_admin(user)
    user.delete()


def _refuse_if_only_admin(user: User) -> None:
    # The lock stops two admins from demoting each other at once.
    if list(User.objects.select_for_update().filter(role=Role.ADMIN)) == [user]:
        raise Refusal(f"{user} is the only admin. Make someone else an admin first.")


def admin_without_password() -> User | None:
    """Returns the first admin, or None once any admin has chosen a password.

    If the installation has no admin, one is created.
    """
    admins = list(User.objects.filter(role=Role.ADMIN).order_by("pk"))
    if any(admin.has_usable_password() for admin in admins):
        return None
    if admins:
        return admins[0]
    name = "admin"
    while User.objects.named(name).exists():
        name += "_"
    return add_user(name, Role.ADMIN)
