"""Who may work on a campaign."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Count, Q, QuerySet

from accounts.models import User
from annotation.models import REVIEWED, Annotator, Assignment, Campaign, State
from picturable.errors import Forbidden


def annotator_of(user: User) -> Annotator:
    annotator, _ = Annotator.objects.get_or_create(user=user)
    return annotator


def campaigns_for(user: User) -> QuerySet[Campaign]:
    joined = Q(pk__in=Campaign.objects.filter(memberships__annotator__user=user))
    return Campaign.objects.filter(joined | Q(open_to_all=True) if user.has_account else joined)


def check_member(campaign: Campaign, user: User) -> None:
    if campaign.open_to_all and user.has_account:
        return
    if not campaign.memberships.filter(annotator__user=user).exists():
        raise Forbidden(f"{campaign} is open only to those who were invited to it.")


def approval_rates(annotators: Collection[Annotator]) -> dict[int, float | None]:
    """Returns each annotator's approval rate over all campaigns, as a percentage.

    The rate is None if none of the annotator's work has been reviewed.
    """
    # A participant who returns for another study is a new annotator with the same id.
    crowd_ids = [
        annotator.label for annotator in annotators if annotator.kind == Annotator.Kind.CROWD
    ]
    returning = Annotator.objects.filter(kind=Annotator.Kind.CROWD, label__in=crowd_ids)
    person_of: dict[int, int | str] = {annotator.pk: annotator.pk for annotator in annotators}
    person_of |= dict(returning.exclude(label="").values_list("pk", "label"))

    reviewed = Assignment.objects.filter(annotator__in=person_of, state__in=REVIEWED)
    verdicts: defaultdict[int | str, Counter[str]] = defaultdict(Counter)
    for pk, state, count in reviewed.values_list("annotator", "state").annotate(Count("pk")):
        verdicts[person_of[pk]][state] += count
    rates = {
        person: 100 * counts[State.APPROVED] / counts.total() for person, counts in verdicts.items()
    }
    return {annotator.pk: rates.get(person_of[annotator.pk]) for annotator in annotators}


def barred(campaign: Campaign, annotators: Collection[Annotator]) -> dict[Annotator, float]:
    """Returns the annotators whose approval rate is too low for the campaign, with their rates."""
    rates = approval_rates(annotators)
    return {
        annotator: math.floor(rate * 10) / 10
        for annotator in annotators
        if (rate := rates[annotator.pk]) is not None and rate < campaign.min_approval
    }


def check_approval(campaign: Campaign, annotator: Annotator) -> None:
    rate = barred(campaign, [annotator]).get(annotator)
    if rate is not None:
        raise Forbidden(
            f"This campaign needs an approval rate of {campaign.min_approval:g}%, "
            f"and yours is {rate:g}%."
        )
