"""Who may work on a campaign."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from annotation.models import REVIEWED, Annotator, Assignment, Campaign, Enrolment, State
from picturable.errors import Forbidden


class Record(NamedTuple):
    """An annotator's reviewed answers, over all campaigns."""

    approved: int = 0
    reviewed: int = 0

    @property
    def rate(self) -> float | None:
        """The approval rate as a percentage, or None if nothing has been reviewed."""
        return 100 * self.approved / self.reviewed if self.reviewed else None

    def bars_from(self, campaign: Campaign) -> bool:
        is_judged = self.reviewed >= campaign.min_reviewed
        return is_judged and 100 * self.approved < campaign.min_approval * self.reviewed


def annotator_of(user: User) -> Annotator:
    if annotator := Annotator.objects.filter(user=user).first():
        return annotator
    with transaction.atomic():
        if not User.objects.select_for_update(no_key=True).filter(pk=user.pk):
            raise Forbidden(_("Your account has been removed."))
        return Annotator.objects.get_or_create(user=user)[0]


def campaigns_for(user: User) -> QuerySet[Campaign]:
    joined = Q(pk__in=Campaign.objects.filter(memberships__annotator__user=user))
    return Campaign.objects.filter(joined | Q(open_to_all=True) if user.has_account else joined)


def check_member(campaign: Campaign, user: User) -> None:
    if campaign.open_to_all and user.has_account:
        return
    if not campaign.memberships.filter(annotator__user=user).exists():
        raise Forbidden(
            _("%(campaign)s is open only to those who were invited to it.") % {"campaign": campaign}
        )


def records_of(annotators: Collection[Annotator]) -> dict[int, Record]:
    # A participant who returns for another study is a new annotator with the same id.
    crowd_ids = [
        annotator.label for annotator in annotators if annotator.kind == Annotator.Kind.CROWD
    ]
    returning = Annotator.objects.filter(kind=Annotator.Kind.CROWD, label__in=crowd_ids)
    person_of: dict[int, int | str] = {annotator.pk: annotator.pk for annotator in annotators}
    person_of |= dict(returning.exclude(label="").values_list("pk", "label"))

    # A withdrawal deletes a study's approvals, so its rejections do not count either.
    withdrawal = Enrolment.objects.withdrawn().filter(
        campaign=OuterRef("campaign"), annotator=OuterRef("annotator")
    )
    reviewed = Assignment.objects.filter(
        ~Exists(withdrawal), annotator__in=person_of, state__in=REVIEWED
    )
    verdicts: defaultdict[int | str, Counter[str]] = defaultdict(Counter)
    for pk, state, count in reviewed.values_list("annotator", "state").annotate(Count("pk")):
        verdicts[person_of[pk]][state] += count
    counts = {annotator.pk: verdicts[person_of[annotator.pk]] for annotator in annotators}
    return {pk: Record(states[State.APPROVED], states.total()) for pk, states in counts.items()}


def barred(campaign: Campaign, annotators: Collection[Annotator]) -> dict[Annotator, float]:
    """Returns the annotators whose approval rate is too low for the campaign, with their rates."""
    records = records_of(annotators)
    return {
        annotator: math.floor((record.rate or 0) * 10) / 10
        for annotator in annotators
        if (record := records[annotator.pk]).bars_from(campaign)
    }


def why_barred(campaign: Campaign, annotator: Annotator) -> str | None:
    """Explains to an annotator why their approval rate keeps them out, and what they can do."""
    rate = barred(campaign, [annotator]).get(annotator)
    if rate is None:
        return None
    rejected = annotator.assignments.filter(state=State.REJECTED).exclude(reason="")
    last = rejected.order_by("pk").last()
    needed = _("This campaign needs an approval rate of %(needed)s%%, and yours is %(own)s%%.")
    sentences = [needed % {"needed": f"{campaign.min_approval:g}", "own": f"{rate:g}"}]
    if last:
        rejection = _("An answer of yours was rejected with this reason: “%(reason)s”")
        sentences.append(rejection % {"reason": last.reason})
    sentences.append(
        _(
            "Please return the study on the site that sent you here, or write to its organiser "
            "there."
        )
        if annotator.is_crowd
        else _("The campaign's admin can let you go on by approving more of your work.")
    )
    return " ".join(sentences)
