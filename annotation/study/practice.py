"""Practice pictures. Their answers are stored apart from the campaign's, and enter no gold."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import transaction

from annotation.models import ANSWERED, Campaign, Enrolment, Practice, Task
from annotation.study import steps
from annotation.work import curation
from annotation.work.details import WorkDetails
from annotation.work.picks import accept
from picturable.errors import Conflict, NotFound, Refusal
from picturable.formats.tag_files.answer import Pick


class Feedback(NamedTuple):
    has_passed: bool
    found: list[str]
    missed: list[str]
    others: list[str]


@transaction.atomic
def add(campaign: Campaign, item_id: str, known_tags: Iterable[str], explanation: str) -> None:
    """Makes any item of the dataset a practice picture, and takes it out of the campaign's work."""
    if not campaign.kind.has_practice:
        raise Refusal(f"A {campaign.kind.name} campaign has no practice.")
    campaign.dataset.lock()
    task = _task_for(campaign, item_id)
    if task.assignments.filter(state__in=ANSWERED).exists():
        raise Conflict(
            "People have tagged this picture already. Choose one that nobody has.", field="item"
        )
    known = curation.pickable(task, known_tags)
    if not known:
        raise Refusal("Give at least one known tag.", field="known_tags")
    task.is_withdrawn, task.is_withdrawn_by_exclusion, task.known_tags = True, False, None
    task.save(update_fields=["is_withdrawn", "is_withdrawn_by_exclusion", "known_tags"])
    fields = {"campaign": campaign, "known_tags": known, "explanation": explanation}
    Practice.objects.update_or_create(task=task, defaults=fields)


def _task_for(campaign: Campaign, item_id: str) -> Task:
    item = campaign.dataset.items.exclude(analysis=None).filter(external_id=item_id).first()
    if item is None:
        raise NotFound(f"{campaign.dataset} has no item with the id “{item_id}”.", field="item")
    fields = {"position": item.position, "seats": campaign.annotators_per_item}
    task, is_new = campaign.tasks.get_or_create(item=item, defaults=fields)
    if is_new:
        offer = campaign.kind.offers([item])[item]
        offer.task = task
        offer.save()
    return task


def next_for(campaign: Campaign, annotator: int) -> Practice | None:
    answered = campaign.practices.filter(answers__enrolment__annotator=annotator)
    return campaign.practices.exclude(pk__in=answered).first()


@transaction.atomic
def submit(
    practice: Practice, annotator: int, picked: Sequence[Pick], *, nothing_more_fits: bool
) -> None:
    """Only the first answer counts, as the feedback gives the known tags away."""
    campaign = practice.campaign
    enrolment = steps.locked_enrolment(campaign, annotator)
    if enrolment.practice_answers.filter(practice=practice).exists():
        return
    if steps.due(campaign, annotator) is not steps.Step.PRACTICE:
        raise Conflict("You have no practice to do just now. Reload the page.")
    work = WorkDetails.without_assignment(practice.task)
    tags = [pick.text for pick in accept(work, picked, nothing_more_fits=nothing_more_fits)]
    has_passed = feedback_on(practice, tags).has_passed
    enrolment.practice_answers.create(practice=practice, tags=tags, has_passed=has_passed)
    _settle(enrolment)


def feedback_on(practice: Practice, tags: Sequence[str]) -> Feedback:
    key = practice.task.item.key
    known, given = key.distinct(practice.known_tags), key.distinct(tags)
    return Feedback(
        curation.passes_check(tags, practice.known_tags, key),
        found=[given[tag] for tag in given if tag in known],
        missed=[known[tag] for tag in known if tag not in given],
        others=[given[tag] for tag in given if tag not in known],
    )


@transaction.atomic
def remove(practice: Practice) -> None:
    """The picture stays withdrawn. Whoever had only this picture left gets their verdict."""
    campaign = practice.campaign
    practice.delete()
    for enrolment in campaign.enrolments.filter(passed_practice=None).select_for_update():
        _settle(enrolment)


@transaction.atomic
def allow_another_try(campaign: Campaign, annotator: int) -> None:
    enrolment = steps.locked_enrolment(campaign, annotator)
    if enrolment.passed_practice is False:
        enrolment.practice_answers.all().delete()
        enrolment.passed_practice = None
        enrolment.save()


def _settle(enrolment: Enrolment) -> None:
    campaign = enrolment.campaign
    results = list(enrolment.practice_answers.values_list("has_passed", flat=True))
    if results and len(results) == campaign.practices.count():
        enrolment.passed_practice = 100 * sum(results) >= (campaign.pass_mark or 0) * len(results)
        enrolment.save()
