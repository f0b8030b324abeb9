"""Earning the completion code. A completion is stored, so nothing that happens later undoes it."""

from django.utils import timezone

from annotation.models import ANSWERED, Assignment, Campaign, Participation
from annotation.study import steps
from annotation.work import claims
from annotation.work.claims import NoWork


def credit(assignment_id: int, annotator: int) -> None:
    """Adds a crowd participant's answer or skip to their current participation."""
    assignment = Assignment.objects.filter(pk=assignment_id)
    campaign = assignment.select_related("campaign").get().campaign
    if participation := claims.current_participation(campaign, annotator):
        assignment.filter(participation=None).update(participation=participation)
        if participation.found_no_picture:
            campaign.participations.filter(pk=participation.pk).update(found_no_picture=False)
        settle(participation)


def send_away(campaign: Campaign, annotator: int) -> None:
    """Records that the participant was shown the way out, so that they are paid for their work."""
    if participation := claims.current_participation(campaign, annotator):
        campaign.participations.filter(pk=participation.pk).update(found_no_picture=True)


def settle_current(campaign: Campaign, annotator: int) -> bool:
    participation = claims.current_participation(campaign, annotator)
    return participation is not None and settle(participation)


def is_completed(campaign: Campaign, annotator: int) -> bool:
    participation = claims.current_participation(campaign, annotator)
    return participation is not None and participation.completed_at is not None


def settle(participation: Participation) -> bool:
    """Stores the completion if it has been earned by now, and returns whether there is one."""
    if participation.completed_at is None and _is_earned(participation):
        participation.completed_at = timezone.now()
        unsettled = Participation.objects.filter(pk=participation.pk, completed_at=None)
        unsettled.update(completed_at=participation.completed_at)
    return participation.completed_at is not None


def _is_earned(participation: Participation) -> bool:
    """It takes the cap, or all the work that there is. Pictures that others hold may come back."""
    campaign = participation.campaign
    done = participation.assignments.filter(state__in=ANSWERED).count()
    if not done:
        return False
    if campaign.allows_stopping or claims.is_capped(campaign, done):
        return True
    # Someone who was sent away has been given the code for that.
    if steps.enrolment_of(campaign, participation.annotator_id).ending:
        return False
    return claims.why_no_work(campaign, participation.annotator) is NoWork.FINISHED
