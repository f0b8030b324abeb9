"""What a gold records of the people who made it."""

from collections import Counter
from statistics import median

from django.db.models import Count, Q

from accounts.models import Role
from annotation.models import ANSWERED, STANDING, Annotator, Campaign, Ending, Exclusion, State
from annotation.statistics import costs
from annotation.statistics.answers import load_answers
from picturable.formats.releases.study import StudyFacts


def study_facts(campaign: Campaign) -> StudyFacts:
    work, counted = campaign.assignments, campaign.assignments.counted()
    voters = Annotator.objects.filter(pk__in=counted.values("annotator"))
    answerers = work.filter(state__in=ANSWERED).values_list("annotator", flat=True).distinct()
    # Someone who is left out is counted with their reason, and not as stopped too.
    excluded = campaign.enrolments.excluded().filter(withdrawn_at=None)
    endings = Counter(other.ending for other in campaign.enrolments.exclude(pk__in=excluded))
    left_out = work.filter(state__in=STANDING, exclusion=Exclusion.ANSWER).exclude(
        annotator__in=campaign.enrolments.excluded().values("annotator")
    )
    check_items = list(campaign.tasks.checks_in_use().values_list("pk", flat=True))
    answered_checks = load_answers(campaign, check_items)
    voter_ids = set(voters.values_list("pk", flat=True))
    checks = [answer.passes_check for answer in answered_checks if answer.annotator in voter_ids]
    participants = {*answerers, *campaign.enrolments.values_list("annotator", flat=True)}
    sent_away = campaign.participations.filter(found_no_picture=True, completed_at=None)
    endings[Ending.FULL] = len(participants & set(sent_away.values_list("annotator", flat=True)))
    seconds = [time for time in counted.values_list("seconds", flat=True) if time is not None]
    pace = costs.totals_of(costs.paid_work(campaign).values()).median_answers_per_hour
    hourly_pay = costs.hourly_pay(campaign, pace)
    is_known = Q(kind=Annotator.Kind.CROWD) | Q(kind=Annotator.Kind.ACCOUNT, user__isnull=False)
    return StudyFacts(
        participants=len(participants),
        endings={ending.label: endings[ending] for ending in Ending if endings[ending]},
        excluded_people=Counter(excluded.order_by("pk").values_list("exclusion_reason", flat=True)),
        excluded_answers=dict(left_out.values_list("exclusion_reason").annotate(Count("pk"))),
        rejected_answers=work.filter(state=State.REJECTED).count(),
        check_items=len(check_items),
        checks_passed=checks.count(True),
        checks_seen=len(checks) + work.skipped_checks().filter(annotator__in=voters).count(),
        all_checks_passed=sum(bool(answer.passes_check) for answer in answered_checks),
        all_checks_seen=len(answered_checks) + work.skipped_checks().count(),
        median_seconds=median(seconds) if seconds else None,
        median_hourly_pay=hourly_pay and float(hourly_pay),
        voters_with_captions=voters.filter(user__role__in=(Role.RESEARCHER, Role.ADMIN)).count(),
        voters_from_elsewhere=voters.exclude(is_known).count(),
    )
