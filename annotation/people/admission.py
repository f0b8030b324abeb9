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
    """Percentages over all campaigns; None for someone none of whose work has been reviewed."""
    # A participant who returns for another study is a new annotator with the same id.
    crowd_ids = [each.label for each in annotators if each.kind == Annotator.Kind.CROWD]
    returning = Annotator.objects.filter(kind=Annotator.Kind.CROWD, label__in=crowd_ids)
    person: dict[int, int | str] = {each.pk: each.pk for each in annotators}
    person |= dict(returning.exclude(label="").values_list("pk", "label"))

    reviewed = Assignment.objects.filter(annotator__in=person, state__in=REVIEWED)
    verdicts: defaultdict[int | str, Counter[str]] = defaultdict(Counter)
    for pk, state, count in reviewed.values_list("annotator", "state").annotate(Count("pk")):
        verdicts[person[pk]][state] += count
    rates = {who: 100 * seen[State.APPROVED] / seen.total() for who, seen in verdicts.items()}
    return {each.pk: rates.get(person[each.pk]) for each in annotators}


def barred(campaign: Campaign, annotators: Collection[Annotator]) -> dict[Annotator, float]:
    """Those whose approval rate is too low for the campaign, with that rate."""
    rates = approval_rates(annotators)
    return {
        each: math.floor(rate * 10) / 10
        for each in annotators
        if (rate := rates[each.pk]) is not None and rate < campaign.min_approval
    }


def check_approval(campaign: Campaign, annotator: Annotator) -> None:
    for rate in barred(campaign, [annotator]).values():
        raise Forbidden(
            f"This campaign needs an approval rate of {campaign.min_approval:g}%, "
            f"and yours is {rate:g}%."
        )
