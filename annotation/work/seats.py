"""Changes to a task's seats, other than `queries.take_seat`. Each change is one atomic UPDATE."""

from django.db.models import F
from django.db.models.functions import Greatest

from annotation.models import STANDING, Assignment, Campaign, State, Task


def take_or_add(task_id: int) -> None:
    """Takes a seat, and adds one if the task is full, because imported work is never refused."""
    Task.objects.filter(pk=task_id).update(
        taken=F("taken") + 1, seats=Greatest("seats", F("taken") + 1)
    )


def give_up(assignment: Assignment) -> None:
    """Frees an assignment's seat.

    Call this with the assignment locked, in the transaction that changes the assignment's state.
    """
    if assignment.is_extra:
        return
    # An annotator who got this item as an extra check cannot be offered it again, so their
    # assignment inherits the seat.
    extras = Assignment.objects.filter(
        task=assignment.task_id, is_extra=True, state__in=(State.OPEN, *STANDING)
    )
    for pk in extras.order_by("pk").values_list("pk", flat=True):
        if extras.filter(pk=pk).update(is_extra=False):
            return
    Task.objects.filter(pk=assignment.task_id).update(
        taken=F("taken") - 1,
        seats=Greatest(assignment.campaign.annotators_per_item, F("taken") - 1),
    )


def resize(campaign: Campaign) -> None:
    campaign.tasks.update(seats=Greatest(campaign.annotators_per_item, "taken"))
