"""What people are owed, the lists that Prolific's bulk actions take, and what has been paid."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.core import signing
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from annotation.models import Annotator, Campaign, Ending, Participation, Payment
from annotation.statistics.costs import Author, PaidWork, amount_for, paid_work
from picturable.batches import batched
from picturable.errors import Conflict, Refusal

PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
MAX_PEOPLE_PER_LIST = 200
ZERO = Decimal(0)


@dataclass
class Due:
    """What one person has earned on one visit."""

    annotator: Annotator
    visit: Participation | None
    ending: Ending | None
    work: PaidWork
    earned: Decimal | None
    paid: Decimal
    reward: Decimal
    """The part that the platform pays on approval."""
    why_unlisted: str = ""

    @property
    def is_completed(self) -> bool:
        return self.visit is not None and self.visit.completed_at is not None

    @property
    def is_to_approve(self) -> bool:
        return self.is_completed and self.work.answers > 0

    @property
    def rest(self) -> Decimal:
        return max((self.earned or ZERO) - self.reward * self.is_to_approve - self.paid, ZERO)

    @property
    def state(self) -> str:
        states = ["finished"] if self.is_completed else []
        states += [self.ending.label] if self.ending else []
        return ", ".join(states) or ("not finished" if self.visit else "")

    @property
    def receipt(self) -> str:
        return receipt_for([self])


class BonusList(NamedTuple):
    text: str
    total: Decimal
    receipt: str


class ProlificLists(NamedTuple):
    study_id: str
    approvals: str
    bonuses: list[BonusList]


def dues_of(campaign: Campaign, reward: Decimal) -> list[Due]:
    work, paid = paid_work(campaign), paid_so_far(campaign)
    people, visits = campaign.annotators().in_bulk(), campaign.participations.in_bulk()
    endings = {enrolment.annotator_id: enrolment.ending for enrolment in campaign.enrolments.all()}
    return [
        Due(
            people[person],
            visits[visit] if visit else None,
            endings.get(person),
            work.get((person, visit), PaidWork()),
            amount_for(campaign, work.get((person, visit), PaidWork())),
            paid.get((person, visit), ZERO),
            reward,
        )
        for person, visit in sorted({*work, *paid}, key=lambda author: (author[0], author[1] or 0))
        if person in people
    ]


def prolific_lists(
    dues: Iterable[Due], doubtful: Collection[int], screened_at: datetime | None
) -> list[ProlificLists]:
    """Returns each study's lists, and notes in each due that they leave out why they do.

    `screened_at` is the age of `doubtful`, if that is not up to date.
    """
    by_study = defaultdict(list)
    for due in dues:
        if due.visit:
            by_study[due.visit.study_id].append(due)
    lists = []
    for study, of_study in by_study.items():
        ids = [study, *(due.annotator.label.lower() for due in of_study)]
        is_prolifics = any(map(PROLIFIC_ID.fullmatch, ids))
        for due in of_study:
            due.why_unlisted = _why_unlisted(due, doubtful, screened_at, is_prolifics=is_prolifics)
        listed = [due for due in of_study if not due.why_unlisted]
        approvals = dict.fromkeys(due.annotator.label for due in listed if due.is_to_approve)
        if listed:
            lists.append(ProlificLists(study, "\n".join(approvals), _bonus_lists(listed)))
    return lists


def _why_unlisted(
    due: Due, doubtful: Collection[int], screened_at: datetime | None, *, is_prolifics: bool
) -> str:
    assert due.visit is not None
    if not due.annotator.label:
        return "their id is erased"
    if is_prolifics and not PROLIFIC_ID.fullmatch(due.annotator.label.lower()):
        return "not a Prolific id"
    if due.visit.is_unlisted:
        return "left off by hand"
    if due.annotator.pk in doubtful:
        return "needs a look"
    if screened_at and due.visit.completed_at and due.visit.completed_at > screened_at:
        return "not screened yet"
    # If they finish, the platform pays its reward, and a bonus now would pay twice.
    return "" if due.is_completed or due.ending else "may yet finish"


def _bonus_lists(dues: Iterable[Due]) -> list[BonusList]:
    by_person = defaultdict(list)
    for due in dues:
        if due.rest:
            by_person[due.annotator.label].append(due)
    lists = []
    for names in batched(by_person, MAX_PEOPLE_PER_LIST):
        amounts = {name: sum((due.rest for due in by_person[name]), ZERO) for name in names}
        text = "\n".join(f"{name},{amount:.2f}" for name, amount in amounts.items())
        receipt = receipt_for([due for name in names for due in by_person[name]])
        lists.append(BonusList(text, sum(amounts.values(), ZERO), receipt))
    return lists


def paid_so_far(campaign: Campaign) -> dict[Author, Decimal]:
    sums = campaign.payments.values_list("annotator", "participation").annotate(Sum("amount"))
    return {(person, visit): round(total, 2) for person, visit, total in sums}


def receipt_for(dues: Sequence[Due]) -> str:
    """Returns a token with the amounts as they are shown, since more work may come meanwhile."""
    lines = [
        [due.annotator.pk, due.visit and due.visit.pk, str(due.paid), str(due.rest)] for due in dues
    ]
    return signing.dumps(lines, salt="receipt", compress=True)


@transaction.atomic
def record(campaign: Campaign, receipt: str, reward: Decimal | None) -> Decimal:
    """Stores the receipt's amounts as paid, and returns their sum."""
    try:
        lines = signing.loads(receipt, salt="receipt")
    except signing.BadSignature:
        raise Refusal("This list is damaged. Load the page again.") from None
    Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    paid, now = paid_so_far(campaign), timezone.now()
    if any(
        paid.get((person, visit), ZERO) != Decimal(before) for person, visit, before, _ in lines
    ):
        raise Conflict("A payment to these people has been recorded since the list was shown.")
    payments = Payment.objects.bulk_create(
        Payment(
            campaign=campaign,
            annotator_id=person,
            participation_id=visit,
            amount=Decimal(amount),
            reward=reward,
            recorded_at=now,
        )
        for person, visit, _, amount in lines
    )
    return sum((payment.amount for payment in payments), ZERO)
