"""How one person has done on a campaign's check items."""

from django.db import transaction

from annotation.models import ANSWERED, Campaign, State
from annotation.study import steps
from picturable.formats.tag_files.answer import WRONG


def failed_count(campaign: Campaign, annotator: int) -> int:
    own = campaign.assignments.filter(annotator=annotator)
    answers = own.filter(task__in=campaign.tasks.checks_in_use(), state__in=ANSWERED)
    failed = own.skipped_checks().count()
    for answer in answers.select_related("task__item").prefetch_related("tags"):
        tags = [tag.text for tag in answer.tags.all() if tag.mark != WRONG]
        wrong_tags = [tag.text for tag in answer.tags.all() if tag.mark == WRONG]
        known_tags, key = answer.task.known_tags or [], answer.task.item.key
        failed += not campaign.kind.passes_check(tags, wrong_tags, known_tags, key)
    return failed


def has_failed_too_many(campaign: Campaign, annotator: int) -> bool:
    forgiven = steps.enrolment_of(campaign, annotator).forgiven_checks
    limit = campaign.max_failed_checks
    return limit is not None and failed_count(campaign, annotator) - forgiven >= limit


def was_last(campaign: Campaign, annotator: int) -> bool:
    """Whether the person's latest picture was a check."""
    own = campaign.assignments.filter(annotator=annotator).exclude(state=State.EXPIRED)
    latest = own.select_related("task").order_by("answered_at", "pk").last()
    return latest is not None and latest.task.known_tags is not None


@transaction.atomic
def forgive(campaign: Campaign, annotator: int) -> None:
    """Lets a stopped person go on. The rule then counts only the checks that they fail later."""
    enrolment = steps.locked_enrolment(campaign, annotator)
    if enrolment.is_stopped:
        enrolment.is_stopped, enrolment.forgiven_checks = False, failed_count(campaign, annotator)
        enrolment.save()
