"""Tasks' seats. Each change is one atomic UPDATE, as is `queries.take_seat`."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, F, Sum
from django.db.models.functions import Greatest

from annotation.models import STANDING, Assignment, Campaign, State, Task


class Progress(NamedTuple):
    answers: int
    wanted: int


def progress_of(campaigns: Sequence[Campaign]) -> dict[Campaign, Progress]:
    """Counts the seats that answers have taken, which is quicker than counting the answers."""
    tasks = Task.objects.wanted().filter(campaign__in=campaigns).order_by()
    sums = tasks.values_list("campaign").annotate(Sum("taken"), Sum("seats"))
    claims = Assignment.objects.filter(
        campaign__in=campaigns, state=State.OPEN, is_extra=False, task__is_withdrawn=False
    )
    held = dict(claims.values_list("campaign").annotate(Count("pk")))
    found = {pk: Progress(taken - held.get(pk, 0), seats) for pk, taken, seats in sums}
    return {campaign: found.get(campaign.pk, Progress(0, 0)) for campaign in campaigns}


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
        task=assignment.task_id, is_extra=True, exclusion="", state__in=(State.OPEN, *STANDING)
    )
    for pk in extras.order_by("pk").values_list("pk", flat=True):
        if extras.filter(pk=pk).update(is_extra=False):
            return
    Task.objects.filter(pk=assignment.task_id).update(
        taken=F("taken") - 1,
        seats=Greatest(assignment.campaign.annotators_per_item, F("taken") - 1),
    )


def resize(campaign: Campaign) -> None:
    campaign.tasks.filter(seats__gt=0).update(seats=Greatest(campaign.annotators_per_item, "taken"))
