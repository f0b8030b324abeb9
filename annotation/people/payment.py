"""What people are owed, the lists that Prolific's bulk actions take, and what has been paid."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.core import signing
from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from annotation.models import Annotator, Campaign, Ending, Participation, Payment
from annotation.statistics.costs import Author, PaidWork, amount_for, paid_work
from picturable.batches import batched
from picturable.errors import Conflict, Refusal

PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
MAX_PEOPLE_PER_LIST = 200
ZERO = Decimal(0)
BY_HAND, MAY_FINISH = "left off by hand", "may yet finish"
PAID_EARLY = "got a bonus before finishing, so the reward may pay twice"


@dataclass
class Due:
    """What one person has earned on one visit."""

    annotator: Annotator
    visit: Participation | None
    ending: Ending | None
    work: PaidWork
    earned: Decimal | None
    paid: Decimal
    reward: Decimal | None
    """The part that the platform pays on approval, if the admin has said what it is."""
    paid_early: bool = False
    """Whether a bonus was recorded before the person finished."""
    is_left_out: bool = False
    why_unlisted: str = ""

    @property
    def is_completed(self) -> bool:
        return self.visit is not None and self.visit.completed_at is not None

    @property
    def is_to_approve(self) -> bool:
        return self.is_completed and self.work.answers > 0

    @property
    def balance(self) -> Decimal:
        """The reward counts even if all the work is rejected, as it may have been paid by then."""
        return (self.earned or ZERO) - (self.reward or ZERO) * self.is_completed - self.paid

    @property
    def rest(self) -> Decimal | None:
        """This is None while it depends on a reward or a rate that is not known."""
        is_known = self.earned is not None and (self.reward is not None or not self.is_completed)
        return max(self.balance, ZERO) if is_known else None

    @property
    def state(self) -> str:
        states = ["finished"] if self.is_completed else []
        if self.ending:
            states.append("left out" if self.is_left_out else self.ending.label)
        return ", ".join(states) or ("not finished" if self.visit else "")

    @property
    def can_be_listed(self) -> bool:
        return self.why_unlisted in (BY_HAND, MAY_FINISH, PAID_EARLY)

    @property
    def receipt(self) -> str:
        return receipt_for([self])


class BonusList(NamedTuple):
    text: str
    total: Decimal
    receipt: str


class ProlificLists(NamedTuple):
    study_id: str
    reward: Decimal | None
    approvals: str
    bonuses: list[BonusList]


def recorded_rewards(campaign: Campaign) -> dict[str, Decimal]:
    """Returns the reward with which each study's last payment was recorded."""
    payments = campaign.payments.exclude(reward=None).exclude(participation=None).order_by("pk")
    return dict(payments.values_list("participation__study_id", "reward"))  # type: ignore[arg-type]


def dues_of(campaign: Campaign, rewards: Mapping[str, Decimal]) -> list[Due]:
    """`rewards` has each study's reward, by the study's id."""
    work, paid = paid_work(campaign), paid_so_far(campaign)
    people, visits = campaign.annotators().in_bulk(), campaign.participations.in_bulk()
    enrolments = {enrolment.annotator_id: enrolment for enrolment in campaign.enrolments.all()}
    early = campaign.payments.filter(recorded_at__lt=F("participation__completed_at"))
    paid_early = set(early.values_list("participation", flat=True))

    def due_for(author: Author) -> Due:
        visit, enrolment = visits[author[1]] if author[1] else None, enrolments.get(author[0])
        is_sent_away = visit and visit.found_no_picture and not visit.completed_at
        own = work.get(author, PaidWork())
        return Due(
            people[author[0]],
            visit,
            (enrolment.ending if enrolment else None) or (Ending.FULL if is_sent_away else None),
            own,
            amount_for(campaign, own),
            paid.get(author, ZERO),
            rewards.get(visit.study_id) if visit else None,
            paid_early=author[1] in paid_early,
            is_left_out=bool(
                enrolment and enrolment.exclusion_reason and not enrolment.withdrawn_at
            ),
        )

    authors = sorted({*work, *paid}, key=lambda author: (author[0], author[1] or 0))
    return [due_for(author) for author in authors if author[0] in people]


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
        reward = of_study[0].reward
        # The reward must be known before a bonus for leaving can be set against it.
        if listed or any(due.paid_early for due in of_study):
            lists.append(ProlificLists(study, reward, "\n".join(approvals), _bonus_lists(listed)))
    return lists


def _why_unlisted(
    due: Due, doubtful: Collection[int], screened_at: datetime | None, *, is_prolifics: bool
) -> str:
    assert due.visit is not None
    if not due.annotator.label:
        return "their id is erased"
    if is_prolifics and not PROLIFIC_ID.fullmatch(due.annotator.label.lower()):
        return "not a Prolific id"
    if due.visit.is_listed is False:
        return BY_HAND
    if due.annotator.pk in doubtful:
        return "needs a look"
    if screened_at and due.visit.completed_at and due.visit.completed_at > screened_at:
        return "not screened yet"
    if due.paid_early and not due.visit.is_listed and (due.reward is None or due.balance < 0):
        return PAID_EARLY
    # If they finish, the platform pays its reward, and a bonus now would pay twice.
    return "" if due.is_completed or due.ending or due.visit.is_listed else MAY_FINISH


def _bonus_lists(dues: Iterable[Due]) -> list[BonusList]:
    by_person = defaultdict(list)
    for due in dues:
        if due.rest:
            by_person[due.annotator.label].append(due)
    lists = []
    for names in batched(by_person, MAX_PEOPLE_PER_LIST):
        amounts = {name: sum((due.rest or ZERO for due in by_person[name]), ZERO) for name in names}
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
        [
            due.annotator.pk,
            due.visit and due.visit.pk,
            str(due.paid),
            str(due.rest),
            None if due.reward is None else str(due.reward),
        ]
        for due in dues
    ]
    return signing.dumps(lines, salt="receipt", compress=True)


@transaction.atomic
def record(campaign: Campaign, receipt: str) -> Decimal:
    """Stores the receipt's amounts as paid, and returns their sum."""
    try:
        lines = signing.loads(receipt, salt="receipt")
    except signing.BadSignature:
        raise Refusal("This list is damaged. Load the page again.") from None
    Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    paid, now = paid_so_far(campaign), timezone.now()
    if any(
        paid.get((person, visit), ZERO) != Decimal(before) for person, visit, before, *_ in lines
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
        for person, visit, _, amount, reward in lines
    )
    # A decision to list someone who had not finished does not cover a reward on top of this.
    campaign.participations.filter(
        pk__in=[line[1] for line in lines], completed_at=None, is_listed=True
    ).update(is_listed=None)
    return sum((payment.amount for payment in payments), ZERO)
