"""Practice pictures. Their answers are stored apart from the campaign's, and enter no gold."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import ANSWERED, Campaign, Enrolment, Practice, PracticeAnswer
from annotation.study import steps
from annotation.work import curation
from annotation.work.details import WorkDetails
from annotation.work.picks import accept
from corpus.models import Dataset
from picturable.errors import Conflict, Refusal
from picturable.formats.tag_files.answer import Pick


class Feedback(NamedTuple):
    has_passed: bool
    found: list[str]
    missed: list[str]
    others: list[str]


@transaction.atomic
def add(campaign: Campaign, item_id: str, known_tags: Iterable[str], explanation: str) -> None:
    """Makes any item of the dataset a practice picture, and takes it out of the campaign's work."""
    if not campaign.kind.gives_tags:
        raise Refusal(f"A {campaign.kind.name} campaign has no practice.")
    campaign.dataset.lock()
    task = curation.task_for(campaign, item_id)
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


def next_for(campaign: Campaign, annotator: int) -> tuple[Practice, int] | None:
    """Returns the picture that the person has to practise on, and the number of their try."""
    own = PracticeAnswer.objects.filter(
        enrolment__campaign=campaign, enrolment__annotator=annotator
    )
    answers = {answer.practice_id: answer for answer in own}
    for practice in campaign.practices.in_use():
        answer = answers.get(practice.pk)
        if answer is None or not answer.is_final:
            return practice, answer.tries + 1 if answer else 1
    return None


@transaction.atomic
def submit(
    practice: Practice,
    annotator: int,
    picked: Sequence[Pick],
    *,
    nothing_more_fits: bool,
    attempt: int | None = None,
) -> None:
    """Stores a try. With the number of the try in `attempt`, a resend does not use up the next."""
    campaign = practice.campaign
    enrolment = steps.locked_enrolment(campaign, annotator)
    earlier = enrolment.practice_answers.filter(practice=practice).first()
    if earlier and (earlier.is_final or attempt == earlier.tries):
        return
    if steps.due(campaign, annotator) is not steps.Step.PRACTICE or practice.task.item.is_excluded:
        raise Conflict(_("You have no practice to do just now. Reload the page."))
    work = WorkDetails.without_assignment(practice.task)
    answer = earlier or PracticeAnswer(enrolment=enrolment, practice=practice, tries=0)
    answer.tags = [pick.text for pick in accept(work, picked, nothing_more_fits=nothing_more_fits)]
    answer.has_passed, answer.tries = (
        feedback_on(practice, answer.tags).has_passed,
        answer.tries + 1,
    )
    answer.save()
    # A second try earns nothing, or failing would pay.
    enrolment.paid_steps += earlier is None
    enrolment.save()
    _settle(enrolment)


def feedback_on(practice: Practice, tags: Sequence[str]) -> Feedback:
    key = practice.task.item.key
    known, given = key.distinct(practice.known_tags), key.distinct(tags)
    return Feedback(
        practice.campaign.kind.passes_check(tags, (), practice.known_tags, key),
        found=[given[tag] for tag in given if tag in known],
        missed=[known[tag] for tag in known if tag not in given],
        others=[given[tag] for tag in given if tag not in known],
    )


@transaction.atomic
def remove(practice: Practice) -> None:
    """The picture stays withdrawn."""
    practice.delete()
    settle_everyone(practice.campaign.dataset)


def settle_everyone(dataset: Dataset, **signal: Any) -> None:
    """Gives a verdict to those whose last practice picture has been removed or excluded."""
    begun = PracticeAnswer.objects.filter(practice__campaign__dataset=dataset).values("enrolment")
    for enrolment in Enrolment.objects.filter(
        pk__in=begun, passed_practice=None
    ).select_for_update():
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
    pictures = campaign.practices.in_use()
    answers = enrolment.practice_answers.filter(practice__in=pictures)
    results = [answer.has_passed for answer in answers if answer.is_final]
    if results and len(results) == pictures.count():
        enrolment.passed_practice = 100 * sum(results) >= (campaign.pass_mark or 0) * len(results)
        enrolment.save()
